"""COCO's results format: a list of detections, each with a box, a mask or both."""

from collections.abc import Mapping
from math import isfinite
from typing import Any

from embeddings.photos.storage import reading
from gaplens.base.errors import InputError, some
from gaplens.data.files import as_text
from gaplens.tasks.detection.coco.truth import Truth, as_box, read_json
from gaplens.tasks.detection.matching import Detection


def read_detections(
    location: str, encoding: str, truth: Truth, mapped: Mapping[str, str] | None
) -> list[Detection]:
    """`mapped` is the topic of each category id, from a label map. Without one, the ids are the
    catalog's. A detection of a category with no annotation has a blank topic."""
    with reading(location):
        content = read_json(location, encoding)
    records = content.get("annotations") if isinstance(content, dict) else content
    if not (records and isinstance(records, list)):
        raise InputError(
            f"{location} has no detections. COCO's results are a list, and each has an image_id, a "
            "category_id, a score, and a bbox or a segmentation."
        )
    detections, topics = [], truth.topics if mapped is None else mapped
    for number, record in enumerate(records, 1):
        if lack := _lack(record):
            raise InputError(f"{location}: detection {number} {lack}. Correct it.")
        image_id, category = as_text(record["image_id"]), as_text(record["category_id"])
        if image_id not in truth.images:
            raise InputError(
                f"{location}: detection {number} has the image_id {image_id!r}, which "
                f"{truth.location} lacks. Its ids are {some(map(repr, truth.images), 3)}. Give the "
                "results for that file, with its ids."
            )
        if mapped is None and category not in topics:
            known = (f"{key} ({each.get('name')})" for key, each in truth.categories.items())
            raise InputError(
                f"{location}: detection {number} has the category_id {category!r}, but the "
                f"catalog's are {some(known)}. Use those, or give the model a `label_map`: a file "
                "with the columns topic and class, which is the model's category_id."
            )
        box, mask = as_box(record.get("bbox")), record.get("segmentation")
        topic = topics.get(category) or ""
        detections.append(Detection(image_id, topic, record["score"], box, mask))
    return detections


def _lack(record: Any) -> str | None:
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
