"""Multi-label classification: a model says yes or no to each label for each image."""

from typing import TYPE_CHECKING

from gaplens.tasks.task import Task

if TYPE_CHECKING:
    from gaplens.data import Catalog, CatalogRequest


class MultiLabel(Task):
    name = "multi-label"
    title = "multi-label image classification"
    hub_task = "image-classification"
    are_labels_exclusive = False

    def read_catalog(self, request: "CatalogRequest") -> "Catalog":
        from gaplens.tasks.multi_label.catalog import read_catalog

        return read_catalog(request)


TASK = MultiLabel()
