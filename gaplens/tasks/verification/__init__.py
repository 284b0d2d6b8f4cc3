"""Verification: a model says whether two photos show the same person."""

from gaplens.tasks.task import Task


class Verification(Task):
    name = "verification"
    title = "verification of pairs of photos"
    hub_task = "image-verification"
    unit_noun = "pair"
    has_own_labels = False
    settings = ("blank_label", "uncertain_label")
    clusters_per_unit = 2
    are_labels_exclusive = False
    metrics = ("false_match_rate", "false_non_match_rate", "auroc", "no_answer")
    traded_errors = ("false_non_match_rate", "false_match_rate")
    det_axes = ("false match rate", "false non-match rate")
    max_ratio = 1.25
    people_sql = "select image_id as unit_id, unnest([person_1, person_2]) as person from images"

    def mismatch(self, kind: str, task: str) -> str:
        return (
            f'{super().mismatch(kind, task)} Pairs of photos need `task = "verification"` under '
            "[dataset], and models that are `distances` or `similarities`."
        )


TASK = Verification()
