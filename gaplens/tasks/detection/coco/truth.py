"""What a COCO file says is in each photo, and checks that its boxes are in COCO's form."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from embeddings.photos.frames import Box
from gaplens.base.errors import InputError, counted, for_example
from gaplens.base.iterables import grouped
from gaplens.config import Dataset
from gaplens.data.files import as_text
from gaplens.data.formats.common import read_json
from gaplens.data.names import clean_topic, list_parts
from gaplens.models.outputs import as_box

Record = dict[str, Any]
BOX_FORM = "COCO's boxes are [x, y, width, height], in pixels"
LVIS_LISTS = ("neg_category_ids", "not_exhaustive_category_ids")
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
    unusable_ids: set[str]  # that several annotations have; blank if some have none

    @cached_property
    def verified(self) -> set[tuple[str, str]] | None:
        """The image ids and topics for which an LVIS file has every object, even if that is none.
        None for a COCO file, which has them all."""
        if not any(name in each for each in self.images.values() for name in LVIS_LISTS):
            return None
        absent, partial = (
            {
                (key, topic)
                for key, each in self.images.items()
                for category in list_parts(each.get(name), None) or []
                if (topic := self.topics.get(as_text(category)))
            }
            for name in LVIS_LISTS
        )
        return ({(a.image_id, a.topic) for a in self.annotations if a.topic} | absent) - partial

    @cached_property
    def boxes(self) -> dict[str, list[Box]]:
        """The annotated boxes of each photo, by image id."""
        return grouped((each.image_id, each.box) for each in self.annotations if each.box)

    def size_of(self, image_id: str) -> tuple[int, int] | None:
        """The width and the height, where the file has them."""
        width, height = (self.images[image_id].get(side, 0) for side in ("width", "height"))
        return (int(width), int(height)) if _is_size(width) and _is_size(height) else None


def read_truth(location: str, dataset: Dataset) -> Truth:
    content = read_json(location, dataset.encoding)
    images, categories = (_by_id(content, name, location) for name in ("images", "categories"))
    given = _section(content, "annotations", location)
    used = {as_text(each.get("category_id")) for each in given}
    names = {key: clean_topic(as_text(each.get("name")) or key) for key, each in categories.items()}
    counts = Counter(name for key, name in names.items() if key in used)
    topics = {
        key: None if key not in used else name if counts[name] == 1 else f"{name} ({key})"
        for key, name in names.items()
    }
    in_order = sorted(images, key=lambda key: (len(key) if key.isdecimal() else 2**31, key))
    annotations = [_annotation(each, images, topics, dataset.iscrowd) for each in given]
    if dataset.iscrowd is None:
        _check_crowds(annotations, location)
    ids = Counter(each.object_id for each in annotations)
    unusable = {key for key, count in ids.items() if count > 1 or not key}
    annotations = list(_with_own_ids(annotations, unusable))
    images = {key: images[key] for key in in_order}
    return Truth(location, images, topics, categories, annotations, unusable)


def _section(content: Any, name: str, location: str) -> list[Record]:
    records = content.get(name) if isinstance(content, dict) else None
    if not (records and isinstance(records, list)):
        raise InputError(
            f"{location} has no list of {name}. A COCO catalog has images, annotations and "
            "categories. Give a model's results as --model detections:FILE, and a table as .csv "
            "or .jsonl."
        )
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise InputError(
                f"{location}: number {number} of the {name} is no JSON object. Correct it."
            )
    return records


def _by_id(content: Any, name: str, location: str) -> dict[str, Record]:
    found: dict[str, Record] = {}
    for number, record in enumerate(_section(content, name, location), 1):
        key = as_text(record.get("id"))
        if not key or found.setdefault(key, record) is not record:
            problem = f"repeats the id {key}" if key else "has no id"
            raise InputError(
                f"{location}: number {number} of the {name} {problem}. Give each its own."
            )
    return found


def _annotation(
    fields: Record, images: dict[str, Record], topics: dict[str, str | None], iscrowd: str | None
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
    is_crowd = fields.get("iscrowd") in (1, "1") and iscrowd != "objects"
    object_id = as_text(fields.get("id"))
    return Annotation(object_id, image_id, topics.get(category), box, is_crowd, fault, fields)


def _with_own_ids(annotations: list[Annotation], unusable: set[str]) -> Iterator[Annotation]:
    """Adds its place in the file to an unusable id. An object that is listed twice counts once."""
    first: dict[tuple[object, ...], int] = {}
    for number, each in enumerate(annotations, 1):
        if each.object_id in unusable:
            fault, earlier = each.fault, first.setdefault(each[:5], number)
            if earlier != number and each.fields == annotations[earlier - 1].fields:
                fault = fault or f"it is a copy of annotation number {earlier}"
            yield each._replace(object_id=f"{each.object_id}#{number}", fault=fault)
        else:
            yield each


def _check_crowds(annotations: list[Annotation], location: str) -> None:
    """About 1% of COCO's annotations are crowd regions, as run-length masks. Datasets of
    pedestrians have up to a few in ten, but as boxes. CVAT also gives itself away by `occluded`
    among the attributes. Even a few of its masks matter, if they are all in one group."""
    crowds, count = [each for each in annotations if each.is_crowd], len(annotations)
    masks = [each.fields for each in crowds if isinstance(each.fields.get("segmentation"), dict)]
    attributes = (each.get("attributes") for each in masks)
    is_cvats = any(isinstance(each, dict) and "occluded" in each for each in attributes)
    if is_cvats or (len(crowds) > 1 and (10 * len(masks) > count or 2 * len(crowds) >= count)):
        raise InputError(
            f"{location}: {len(crowds):,} of the {count:,} annotations have `iscrowd: 1`, such as "
            f"annotation {crowds[0].object_id}. In COCO that marks a crowd, which is left out, but "
            "CVAT writes it on every mask drawn with a brush. Under [dataset] in audit.toml, set "
            '`iscrowd = "objects"` to evaluate them, or `iscrowd = "crowds"` to leave them out.'
        )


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


def truth_notes(truth: Truth) -> Iterator[str]:
    if truth.verified is not None:
        yield (
            "The catalog is scored by LVIS's rules. A detection is false only where its photo is "
            "fully annotated for its category, and AP and average recall use a photo's best 300 "
            "detections."
        )
    if truth.unusable_ids:
        renamed = [a for a in truth.annotations if a.object_id != as_text(a.fields.get("id"))]
        yield (
            f"The id is repeated or missing in {counted(len(renamed), 'annotation')}, so the "
            "tables add each one's place in the file to it."
            + for_example((each.object_id for each in renamed), 3)
        )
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
