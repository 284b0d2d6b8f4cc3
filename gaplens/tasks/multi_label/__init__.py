"""Multi-label classification: a model says yes or no to each label for each image."""

from gaplens.tasks.task import Task


class MultiLabel(Task):
    name = "multi-label"
    title = "multi-label image classification"
    hub_task = "image-classification"
    settings = ("blank_label", "uncertain_label")
    are_labels_exclusive = False

    def mismatch(self, kind: str, task: str) -> str:
        return (
            f"is of the kind {kind}, which gives one label for each image, but a multi-label audit "
            "asks yes or no of every label. Give the model as `probabilities`, with a column for "
            "each label: zeros and ones will do."
        )


TASK = MultiLabel()
