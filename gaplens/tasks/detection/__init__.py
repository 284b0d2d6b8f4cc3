"""Object detection: a model finds the objects that a COCO file annotates."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

from gaplens.tasks.task import Task

if TYPE_CHECKING:
    from gaplens.data.photos import Photos


class ObjectDetection(Task):
    name = "detection"
    title = "object detection"
    hub_task = "object-detection"
    unit_noun = "object"
    exclusions: Mapping[str, str] = {"crowd": "marked as a crowd"}
    suffix = ".json"
    has_threshold_curves = False
    # Photos are units too, for the metrics that count false detections.
    units_sql = f"{Task.units_sql} union all select unit_id, cluster from photos"
    unit_groups_sql = f"""
        {Task.unit_groups_sql} union all select unit_id, dimension, level from photo_groups
    """

    def counted_unit(self, metric: Mapping[str, Any]) -> str:
        """A false detection belongs to no object, so the metrics that use them count photos."""
        counts_photos = metric["unit"] == "photo" or metric["aggregation"] == "coco_ap"
        return "photo" if counts_photos else self.unit_noun

    def crops(self, photos: "Photos", ids: Collection[str]) -> Mapping[str, bytes | None]:
        from gaplens.tasks.detection.crops import object_crops

        return object_crops(photos, ids)

    def mismatch(self, kind: str, task: str) -> str:
        if task != self.name:
            return "finds objects. Give a COCO file as the catalog."
        return (
            f"is of the kind {kind}, which finds no objects. Give a detector: --model "
            "detections:results.json, or hf:facebook/detr-resnet-50."
        )


TASK = ObjectDetection()
