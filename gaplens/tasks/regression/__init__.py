"""Regression: a model predicts a number for each image, such as an age."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from gaplens.tasks.task import Task

if TYPE_CHECKING:
    from gaplens.warehouse import Database

_AT_THE_CUTOFF = (
    *("true_positive_rate", "false_positive_rate", "selection_rate"),
    *("auroc", "average_precision", "precision", "f1"),
)


class Regression(Task):
    name = "regression"
    title = "image regression"
    hub_task = "image-regression"
    label_noun = "true value"
    has_ordered_labels = True
    has_own_labels = False
    settings = ("cutoff",)
    are_labels_exclusive = False
    metrics = ("mae", "bias", "rmse", *_AT_THE_CUTOFF, "no_answer")
    truth_sql = f"""
        select image_id, printf('%.12g', truth) as topic from true_values union all {Task.truth_sql}
    """
    captions_sql = """
        select model, 'default' as prompt, image_id, [
            {name: 'Truth', text: printf('%.6g', truth)},
            {name: 'Predicted', text: printf('%.6g', predicted)}
        ] as captions
        from regression_predictions
    """

    def mismatch(self, kind: str, task: str) -> str:
        return (
            f"is of the kind {kind}, which does not predict a number. Give its numbers as a file, "
            "with --model predictions:FILE, or from a function, with --model python:FILE:NAME."
        )

    def restated(
        self, database: "Database", gap: Mapping[str, Any], is_label_mix: bool
    ) -> tuple[str, str] | None:
        from gaplens.tasks.regression.sentences import at_the_cutoff, standardized

        return standardized(database, gap) if is_label_mix else at_the_cutoff(database, gap)

    def to_check(self, database: "Database", variant: Mapping[str, Any]) -> list[tuple[str, str]]:
        from gaplens.tasks.regression.sentences import masked_gaps, unexplained_biases

        return masked_gaps(database, variant) + unexplained_biases(database, variant)


def question_at(cutoff: float) -> str:
    """The label of the images whose truth is at or over the cutoff."""
    return f"{cutoff:.15g} or over"


TASK = Regression()
