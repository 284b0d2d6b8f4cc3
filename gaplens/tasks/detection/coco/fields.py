"""The columns that a COCO file, and the tables joined to it, give each object and each photo."""

from collections.abc import Iterator, Mapping, Sequence
from math import sqrt
from typing import Any, NamedTuple

from gaplens.data.columns import Table, plain_name
from gaplens.tasks.detection.coco.joins import find_keys, joined_fields
from gaplens.tasks.detection.coco.truth import LVIS_LISTS, Annotation, Record, Truth

SIZE = "size"
_STRUCTURE = {"id", "image_id", "bbox", "segmentation", "keypoints", "file_name", "attributes"}
_STRUCTURE.update(LVIS_LISTS)


class Field(NamedTuple):
    is_of_photos: bool
    cells: Mapping[str, Any]  # by the id of the photo, or of the annotation
    is_of_category: bool = False


def find_fields(
    truth: Truth, joined: Sequence[Table], taken: Sequence[str]
) -> tuple[dict[str, Field], list[str]]:
    """The fields by name, and notes. A name that is taken gets a prefix, as in `image.width`."""
    fields: dict[str, Field] = {}
    names, notes = set(map(plain_name, taken)), []

    def add(owner: str, name: str, field: Field) -> None:
        name = f"{owner}.{name}" if plain_name(name) in names else name
        names.add(plain_name(name))
        fields[name] = field

    for table in joined:
        keyed = find_keys(table, truth)
        notes += keyed.notes
        for name, cells in joined_fields(table, keyed.ids):
            add(table.sheet.name.partition(".")[0], name, Field(keyed.is_of_photos, cells))
    for name, cells in _columns({each.object_id: each.fields for each in truth.annotations}):
        add("annotation", name, Field(False, cells, name == "category_id"))
    for name, cells in _columns(truth.images):
        add("image", name, Field(True, cells))
    supercategories = {
        truth.topics[key]: each.get("supercategory") for key, each in truth.categories.items()
    }
    cells = {each.object_id: supercategories.get(each.topic) for each in truth.annotations}
    add("category", "supercategory", Field(False, cells, is_of_category=True))
    add("object", SIZE, Field(False, {a.object_id: object_size(a) for a in truth.annotations}))
    return fields, notes


def object_size(annotation: Annotation) -> float | None:
    """The square root of the box's area, in pixels."""
    box = annotation.box
    return sqrt(max(0, box[2]) * max(0, box[3])) if box else None


def _columns(records: Mapping[str, Record]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each field of the records, including those in CVAT's `attributes`, with its cells by id."""
    columns: dict[str, dict[str, Any]] = {}
    for key, record in records.items():
        attributes = record.get("attributes")
        for name, cell in (record | attributes if isinstance(attributes, dict) else record).items():
            if name not in _STRUCTURE and not isinstance(cell, dict):
                columns.setdefault(name, {})[key] = cell
    yield from columns.items()
