"""Classification: a model picks one label for each image."""

from typing import TYPE_CHECKING

from gaplens.tasks.task import Task

if TYPE_CHECKING:
    from gaplens.data import Catalog, CatalogRequest
    from gaplens.tasks.scoring import Scoring


class Classification(Task):
    name = "classification"
    title = "image classification"
    hub_task = "image-classification"
    is_default = True
    has_remedies = True

    def read_catalog(self, request: "CatalogRequest") -> "Catalog":
        from gaplens.tasks.classification.catalog import read_catalog

        return read_catalog(request)

    @property
    def scoring(self) -> "Scoring":
        from gaplens.tasks.classification.scoring import SCORING

        return SCORING


TASK = Classification()
