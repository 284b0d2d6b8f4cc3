"""A COCO catalog as two tables with the same columns: its annotations, and its photos."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from embeddings.photos.storage import reading, unpacked_suffix
from gaplens.base.errors import InputError
from gaplens.config import Group
from gaplens.data.catalog import CatalogRequest
from gaplens.data.columns import CLUSTER, Table, plain_name, role_of, with_overrides
from gaplens.data.files import ListedClasses, Sheet
from gaplens.data.grouping import column_roles
from gaplens.data.layout import catalog_locations
from gaplens.data.where import apply_where, choose_rows
from gaplens.tasks.detection.coco.fields import SIZE, Field, find_fields
from gaplens.tasks.detection.coco.joins import KEYS, file_name
from gaplens.tasks.detection.coco.truth import (
    Annotation,
    Truth,
    check_boxes,
    read_truth,
    truth_notes,
)

Columns = dict[str, list[Any]]
_HEADER = ["object_id", "category", "image_id", "file_name"]
_ROLES = {"image_id": 0, "topics": 1, "path": 3}


@dataclass
class Scenes:
    """A COCO file's contents, with the rows that `where` chose."""

    truth: Truth
    objects: Table
    photos: Table
    photo_columns: set[str]  # the plain names of the columns that describe a whole photo
    picks_objects: bool  # true if `where` chooses objects by something that no detection has

    @cached_property
    def annotations(self) -> list[Annotation]:
        """The annotation of each row of `objects`."""
        return [self.truth.annotations[number - 1] for number in self.objects.row_numbers]


def photo_unit(image_id: str) -> str:
    """A photo's id in the catalog. The prefix keeps it apart from an annotation of that number."""
    return f"photo/{image_id}"


def open_scenes(request: CatalogRequest) -> Scenes:
    dataset, locations = request.dataset, catalog_locations(request)
    files = [each for each in locations if unpacked_suffix(each) == ".json"]
    if len(files) != 1:
        raise InputError(
            f"A {dataset.task} catalog is one COCO file (.json) and any tables to join to it, but "
            f"this one has {len(files)} such files. Merge them, or audit each in its own home."
        )
    with reading(files[0]):
        truth = read_truth(files[0], dataset)
    check_boxes(truth)
    joined = [_joined(each, dataset.encoding) for each in locations if each not in files]
    fields, notes = find_fields(truth, joined, _HEADER)
    objects, photos = (_table(truth, columns, request) for columns in _columns(truth, fields))
    objects.sheet.notes += [*notes, *truth_notes(truth)]
    objects.sheet.faults = {n: a.fault for n, a in enumerate(truth.annotations, 1) if a.fault}
    of_photos = {plain_name(name) for name, field in fields.items() if field.is_of_photos}
    of_photos.update(map(plain_name, _HEADER[2:]))
    of_category = {plain_name(name) for name, field in fields.items() if field.is_of_category}
    choose_rows([objects], dataset.where)
    apply_where([photos], {k: v for k, v in dataset.where.items() if plain_name(k) in of_photos})
    photos.sheet.notes.clear()  # the objects' note says how many rows were chosen
    of_objects = set(map(plain_name, dataset.where)) - of_photos - of_category - {"category"}
    return Scenes(truth, objects, photos, of_photos, picks_objects=bool(of_objects))


def with_size_bins(groups: Mapping[str, Group], scenes: Scenes) -> dict[str, Group]:
    """The groups, in which the computed size of objects has four bins unless the user gave bins."""
    is_computed = scenes.objects.sheet.header[-1] == SIZE
    return {
        name: group.model_copy(update={"bins": 4})
        if is_computed and plain_name(group.column or "") == SIZE and not group.bins
        else group
        for name, group in groups.items()
    }


def _joined(location: str, encoding: str) -> Table:
    """Opens a table to join. Its `person_id` names annotations, as FACET's does, unless it repeats
    in a table with one row for each photo. Then it names people."""
    table = Table(location, encoding, KEYS)
    if plain_name(table.heading("object") or "") == "personid" and len(table.positions) > 1:
        people = list(filter(None, table.ids("object")))
        photos = table.ids("photo" if "photo" in table.positions else "file")
        if len(set(people)) < len(people) and len(set(photos)) == len(photos):
            del table.positions["object"]
    return table


def _columns(truth: Truth, fields: dict[str, Field]) -> tuple[Columns, Columns]:
    """The columns of the annotations, and the same columns for the photos."""
    paths = {key: file_name(truth, key) for key in truth.images}

    def columns(
        units: list[str], topics: list[str | None], image_ids: list[str], object_ids: list[str]
    ) -> Columns:
        first: list[list[Any]] = [units, topics, image_ids, list(map(paths.get, image_ids))]
        return dict(zip(_HEADER, first, strict=True)) | {
            name: list(map(field.cells.get, image_ids if field.is_of_photos else object_ids))
            for name, field in fields.items()
        }

    object_ids = [each.object_id for each in truth.annotations]
    topics = [each.topic for each in truth.annotations]
    objects = columns(object_ids, topics, [each.image_id for each in truth.annotations], object_ids)
    count = len(paths)
    return objects, columns(list(map(photo_unit, paths)), [None] * count, list(paths), [""] * count)


def _table(truth: Truth, columns: Columns, request: CatalogRequest) -> Table:
    dataset = request.dataset
    if fixed := [key for key in dataset.columns if role_of(key) in _ROLES]:
        raise InputError(f"A COCO file names its own {fixed[0]}. Remove it from [dataset.columns].")
    sheet = Sheet(truth.location).set_columns(columns)
    sheet.listed_classes["category"] = ListedClasses(
        {topic: topic for topic in truth.topics.values() if topic}
    )
    names = {r: n for r, n in with_overrides(dataset.columns).items() if r not in _ROLES}
    mapped = [role_of(key) for key, column in dataset.columns.items() if column]
    if CLUSTER not in mapped:  # in a COCO file, a `place` is a kind of scene and not a home
        names[CLUSTER] = [name for name in names[CLUSTER] if name != "place"]
    table = Table(sheet, dataset.encoding, names | column_roles(request.groups or {}))
    table.positions |= _ROLES
    table.require(mapped, "Correct {role} under [dataset.columns].")
    return table
