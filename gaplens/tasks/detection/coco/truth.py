"""What a COCO file says is in each photo."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from embeddings.photos.frames import Box
from gaplens.base.errors import InputError
from gaplens.data.files import as_text
from gaplens.data.json_files import as_box, read_json
from gaplens.data.names import clean_topic

Record = dict[str, Any]
BOX_FORM = "COCO's boxes are [x, y, width, height], in pixels"


class Annotation(NamedTuple):
    object_id: str
    image_id: str
    topic: str | None
    box: Box | None
    is_crowd: bool
    fault: str | None
    fields: Record


@dataclass
class Truth:
    location: str
    images: dict[str, Record]  # by id, in the order in which COCO breaks ties
    topics: dict[str, str | None]  # by category id; None for a category with no annotation
    categories: dict[str, Record]
    annotations: list[Annotation]

    @cached_property
    def boxes(self) -> dict[str, list[Box]]:
        """The annotated boxes of each photo, by image id."""
        found: dict[str, list[Box]] = {}
        for each in self.annotations:
            if each.box:
                found.setdefault(each.image_id, []).append(each.box)
        return found

    def size_of(self, image_id: str) -> tuple[int, int] | None:
        """The width and the height, where the file has them."""
        width, height = (self.images[image_id].get(side, 0) for side in ("width", "height"))
        return (int(width), int(height)) if _is_size(width) and _is_size(height) else None


def read_truth(location: str, encoding: str) -> Truth:
    content = read_json(location, encoding)
    images, categories, given = (
        _section(content, name, location) for name in ("images", "categories", "annotations")
    )
    used = {as_text(each.get("category_id")) for each in given.values()}
    names = {key: clean_topic(as_text(each.get("name")) or key) for key, each in categories.items()}
    counts = Counter(name for key, name in names.items() if key in used)
    topics = {
        key: None if key not in used else name if counts[name] == 1 else f"{name} ({key})"
        for key, name in names.items()
    }
    in_order = sorted(images, key=lambda key: (len(key) if key.isdecimal() else 2**31, key))
    annotations = [_annotation(key, each, images, topics) for key, each in given.items()]
    return Truth(location, {key: images[key] for key in in_order}, topics, categories, annotations)


def _section(content: Any, name: str, location: str) -> dict[str, Record]:
    """The records of one of the file's lists, by id."""
    records = content.get(name) if isinstance(content, dict) else None
    if not (records and isinstance(records, list)):
        raise InputError(
            f"{location} has no list of {name}. A COCO catalog has images, annotations and "
            "categories. Give a model's results as --model detections:FILE, and a table as .csv "
            "or .jsonl."
        )
    found: dict[str, Record] = {}
    for number, record in enumerate(records, 1):
        key = as_text(record.get("id")) if isinstance(record, dict) else ""
        if not key or found.setdefault(key, record) is not record:
            problem = f"repeats the id {key}" if key else "has no id"
            raise InputError(
                f"{location}: number {number} of the {name} {problem}. Give each its own."
            )
    return found


def _annotation(
    object_id: str, fields: Record, images: dict[str, Record], topics: dict[str, str | None]
) -> Annotation:
    image_id, category = as_text(fields.get("image_id")), as_text(fields.get("category_id"))
    box, fault = as_box(fields.get("bbox")), None
    if image_id not in images:
        fault = f"the image_id {image_id!r} is none of the file's images"
    elif category not in topics:
        fault = f"the category_id {category!r} is none of the file's categories"
    elif box is None:
        fault = "the bbox is not four numbers"
    elif isinstance(area := fields.get("area"), int | float) and area < 0:
        fault = "the area is negative, so COCO ignores it"
    is_crowd = fields.get("iscrowd") in (1, "1")
    return Annotation(object_id, image_id, topics.get(category), box, is_crowd, fault, fields)


def _is_size(value: Any) -> bool:
    return isinstance(value, int | float) and 1 <= value < 2**31
