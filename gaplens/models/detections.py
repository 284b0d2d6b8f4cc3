"""A detector's boxes or masks, in COCO's results format."""

from functools import cache
from math import isfinite
from typing import Any, Literal

from embeddings.photos.storage import reading
from gaplens.base.errors import InputError
from gaplens.data.files import as_text
from gaplens.data.formats.common import read_json
from gaplens.models.job import Job
from gaplens.models.outputs import Detection, ListedDetections, Reference, as_box
from gaplens.models.shared.mapped import Mapped
from gaplens.models.shared.thresholds import Thresholded

# For a photo and for a category: a detection's id and name, and the name in the file's own list.
_FIELDS = {
    "images": ("image_id", "file_name", "file_name"),
    "categories": ("category_id", "category_name", "name"),
}


class Detections(Mapped, Thresholded):
    detections: str
    classes: None = None  # the file or `label_map` says what its category ids mean
    iou_type: Literal["bbox", "segm"] | None = None

    gives = (ListedDetections,)

    @property
    def recorded_settings(self) -> dict[str, Any]:
        return self.model_dump(include={"threshold", "iou_type", "label_map"}, exclude_none=True)

    def read(self, job: Job) -> ListedDetections:
        location = job.files.locate(self.detections)
        with reading(location):
            content = read_json(location, job.files.encoding)
        is_all_missed = content == [] and job.condition.name  # a harsh condition can do that
        content = content if isinstance(content, dict) else {"annotations": content}
        records = [] if is_all_missed else _records(content, location)
        photos, categories = (_references(content, section, location) for section in _FIELDS)
        detections = [
            Detection(
                photo.id, category.id, r["score"], as_box(r.get("bbox")), r.get("segmentation")
            )
            for photo, category, r in zip(photos, categories, records, strict=True)
        ]
        return ListedDetections(detections, photos, categories, location, self.iou_type)


def _records(content: dict[str, Any], location: str) -> list[dict[str, Any]]:
    records = content.get("annotations")
    if not (records and isinstance(records, list)):
        raise InputError(
            f"{location} has no detections. COCO's results are a list, and each has an image_id, a "
            "category_id, a score, and a bbox or a segmentation."
        )
    for number, record in enumerate(records, 1):
        if fault := _fault(record):
            raise InputError(f"{location}: detection {number} {fault}. Correct it.")
    return records


def _references(content: dict[str, Any], section: str, location: str) -> list[Reference]:
    """Each detection's photo or category, with the name that it or the file's own list gives."""
    id_field, name_field, listed_field = _FIELDS[section]
    listed, names = content.get(section), dict[str, str]()
    for each in listed if isinstance(listed, list) else []:
        if isinstance(each, dict) and (key := as_text(each.get("id"))):
            name = as_text(each.get(listed_field))
            if names.setdefault(key, name) != name:
                raise InputError(
                    f"{location}: the {section} {names[key]!r} and {name!r} both have the id "
                    f"{key}. Give each its own."
                )
    refer = cache(lambda key, name: Reference(key, name or names.get(key, "")))
    return [
        refer(as_text(each.get(id_field)), as_text(each.get(name_field)))
        for each in content["annotations"]
    ]


def _fault(record: Any) -> str | None:
    if not isinstance(record, dict):
        return "is no JSON object"
    for id_field, name_field, _ in _FIELDS.values():
        if record.get(id_field) is None and not record.get(name_field):
            return f"has no {id_field}"
    if record.get("score") is None:
        return "has no score"
    if not (isinstance(record["score"], int | float) and isfinite(record["score"])):
        return "has a score that is no number"
    if not (record.get("segmentation") or as_box(record.get("bbox"))):
        return "has neither a bbox of four numbers nor a segmentation"
    return None
