"""Segmentation: a model gives each pixel or voxel a class."""

from gaplens.tasks.task import Task


class Segmentation(Task):
    name = "segmentation"
    title = "image segmentation"
    hub_task = "image-segmentation"
    settings = ("classes", "ignore")
    metrics = ("dice", "iou", "hd95", "surface_dice", "no_answer")


TASK = Segmentation()
