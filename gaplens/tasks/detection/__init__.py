"""Object detection: a model finds the objects that a COCO file annotates."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

from gaplens.tasks.task import Task

if TYPE_CHECKING:
    from gaplens.data import Catalog, CatalogRequest
    from gaplens.data.photos import Photos


class ObjectDetection(Task):
    name = "detection"
    title = "object detection"
    hub_task = "object-detection"
    unit_noun = "object"
    suffix = ".json"
    has_threshold_curves = False

    def counted_unit(self, metric: Mapping[str, Any]) -> str:
        """A false detection belongs to no object, so the metrics that use them count photos."""
        counts_photos = metric["unit"] == "photo" or metric["aggregation"] == "coco_ap"
        return "photo" if counts_photos else self.unit_noun

    def crops(self, photos: "Photos", ids: Collection[str]) -> Mapping[str, bytes | None]:
        from gaplens.tasks.detection.crops import object_crops

        return object_crops(photos, ids)

    def read_catalog(self, request: "CatalogRequest") -> "Catalog":
        from gaplens.tasks.detection.catalog import read_catalog

        return read_catalog(request)


TASK = ObjectDetection()
