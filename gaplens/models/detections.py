"""A detector's boxes or masks, in COCO's results format."""

from math import isfinite
from typing import Any, Literal

from embeddings.photos.storage import reading
from gaplens.base.errors import InputError
from gaplens.data.files import as_text
from gaplens.data.formats.common import read_json
from gaplens.models.job import Job
from gaplens.models.outputs import Detection, ListedDetections, as_box
from gaplens.models.shared.mapped import Mapped
from gaplens.models.shared.thresholds import Thresholded


class Detections(Mapped, Thresholded):
    detections: str
    classes: None = None  # its category ids are the catalog's, unless `label_map` maps them
    iou_type: Literal["bbox", "segm"] | None = None

    gives = (ListedDetections,)

    @property
    def recorded_settings(self) -> dict[str, Any]:
        return self.model_dump(include={"threshold", "iou_type", "label_map"}, exclude_none=True)

    def read(self, job: Job) -> ListedDetections:
        location, label_map = job.files.locate(self.detections), self.read_label_map(job)
        found = ListedDetections(_read(location, job.files.encoding), location, None, self.iou_type)
        if label_map:
            found.topics = {row.spellings[0]: row.topic for row in label_map.rows}
            found.notes += label_map.notes
        return found


def _read(location: str, encoding: str) -> list[Detection]:
    with reading(location):
        content = read_json(location, encoding)
    records = content.get("annotations") if isinstance(content, dict) else content
    if not (records and isinstance(records, list)):
        raise InputError(
            f"{location} has no detections. COCO's results are a list, and each has an image_id, a "
            "category_id, a score, and a bbox or a segmentation."
        )
    detections = []
    for number, record in enumerate(records, 1):
        if fault := _fault(record):
            raise InputError(f"{location}: detection {number} {fault}. Correct it.")
        image_id, category = as_text(record["image_id"]), as_text(record["category_id"])
        box, mask = as_box(record.get("bbox")), record.get("segmentation")
        detections.append(Detection(image_id, category, record["score"], box, mask))
    return detections


def _fault(record: Any) -> str | None:
    if not isinstance(record, dict):
        return "is no JSON object"
    for name in ("image_id", "category_id", "score"):
        if record.get(name) is None:
            return f"has no {name}"
    if not (isinstance(record["score"], int | float) and isfinite(record["score"])):
        return "has a score that is no number"
    if not (record.get("segmentation") or as_box(record.get("bbox"))):
        return "has neither a bbox of four numbers nor a segmentation"
    return None
