"""The tasks that `task` under [dataset] can name. Other code asks for a trait, never a name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TaskTraits:
    summary: str  # for --help
    title: str = "image classification"  # for a model card
    hub_task: str = "image-classification"  # and for its Hugging Face metadata
    unit_noun: str = "image"  # what a row of the catalog is
    is_multi_label: bool = False  # each label is a yes-or-no question, and a unit may have none
    is_paired: bool = False  # a unit is two photos, and so is in two clusters
    metrics: tuple[str, ...] = ()  # the only built-in ones that it has; none for all
    # Errors that a threshold trades for each other, so that findings and the gate need them all.
    traded_errors: tuple[str, ...] = ()
    max_ratio: float | None = None  # the default under [analysis], where errors are rare
    has_objects: bool = False  # a unit is an object in a photo, as a COCO file annotates it
    suffix: str | None = None  # of a catalog that needs no `task` to be taken for this one


TASKS = {
    "classification": TaskTraits("the default"),
    "multi-label": TaskTraits(
        "each label is a yes-or-no question",
        "multi-label image classification",
        is_multi_label=True,
    ),
    "detection": TaskTraits(
        "each row is an object in a photo",
        "object detection",
        "object-detection",
        unit_noun="object",
        has_objects=True,
        suffix=".json",
    ),
    "verification": TaskTraits(
        "each row is a pair of photos",
        "verification of pairs of photos",
        "image-verification",
        unit_noun="pair",
        is_multi_label=True,
        is_paired=True,
        metrics=("false_match_rate", "false_non_match_rate", "auroc", "no_answer"),
        traded_errors=("false_non_match_rate", "false_match_rate"),
        max_ratio=1.25,
    ),
}
