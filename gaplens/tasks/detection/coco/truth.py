"""What a COCO file says is in each photo, and checks that its boxes are in COCO's form."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from embeddings.photos.frames import Box
from gaplens.base.errors import InputError, counted, for_example
from gaplens.base.iterables import grouped
from gaplens.data.files import as_text
from gaplens.data.formats.common import read_json
from gaplens.data.names import clean_topic
from gaplens.models.outputs import as_box

Record = dict[str, Any]
BOX_FORM = "COCO's boxes are [x, y, width, height], in pixels"
LARGEST_FRACTION = 1.5  # an unclipped box may reach past the photo's edge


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
        return grouped((each.image_id, each.box) for each in self.annotations if each.box)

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


def check_boxes(truth: Truth) -> None:
    """Raises if the boxes seem to be fractions of the photo, or pairs of corners."""
    boxes = [(each, each.box) for each in truth.annotations if each.box and not each.fault]
    if not boxes:
        return
    if all(max(box) <= LARGEST_FRACTION for _, box in boxes):
        raise _misread(truth, boxes[0][0], "fractions of the photo")
    if all(width >= x and height >= y for _, (x, y, width, height) in boxes):
        as_corners = [each for each, box in boxes if _fits_only_as_corners(truth, each, box)]
        if 4 * len(as_corners) > len(boxes):
            raise _misread(truth, as_corners[0], "corners")


def box_notes(truth: Truth) -> Iterator[str]:
    sound = [each for each in truth.annotations if not each.fault]
    if flat := [each.object_id for each in sound if each.box and min(each.box[2:]) <= 0]:
        yield (
            f"No box can match the {counted(len(flat), 'annotation')} with no width or height. "
            f"As in COCO, they count as missed.{for_example(flat, 3)}"
        )
    if ignored := [a for a in truth.annotations if a.fields.get("ignore") and not a.is_crowd]:
        yield (
            f"As in COCO, `ignore` has no effect on the {counted(len(ignored), 'annotation')} "
            "with it. To leave them out, list them in `exclude` under [dataset]."
        )


def _fits_only_as_corners(truth: Truth, annotation: Annotation, box: Box) -> bool:
    """Whether the photo's size or the stated area shows that the box is two corners."""
    x, y, right, bottom = box
    if (size := truth.size_of(annotation.image_id)) and right <= size[0] and bottom <= size[1]:
        return x + right > 1.1 * size[0] or y + bottom > 1.1 * size[1]
    return annotation.fields.get("area") == (right - x) * (bottom - y) != right * bottom


def _misread(truth: Truth, example: Annotation, form: str) -> InputError:
    return InputError(
        f"{truth.location}: the boxes look like {form}, as {example.fields['bbox']} of annotation "
        f"{example.object_id} does. {BOX_FORM}. Convert them."
    )
