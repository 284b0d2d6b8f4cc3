"""Regression: a model predicts a number for each image, such as an age."""

from gaplens.tasks.task import Task


class Regression(Task):
    name = "regression"
    title = "image regression"
    hub_task = "image-regression"
    settings = ("cutoff",)
    metrics = ("mae", "bias", "rmse", "no_answer")


TASK = Regression()
