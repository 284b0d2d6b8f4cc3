"""Classification: a model picks one label for each image."""

from gaplens.tasks.task import Task


class Classification(Task):
    name = "classification"
    title = "image classification"
    hub_task = "image-classification"
    is_default = True
    has_remedies = True


TASK = Classification()
