"""A COCO catalog as two tables with the same columns: its annotations, and its photos."""

from collections.abc import Mapping
from dataclasses import dataclass

from embeddings.photos.storage import reading, unpacked_suffix
from gaplens.base.errors import InputError
from gaplens.config import Dataset, Group
from gaplens.data.columns import Table, plain_name, role_of, with_overrides
from gaplens.data.files import ListedClasses, Row, Sheet, locate
from gaplens.data.formats import catalog_files
from gaplens.data.grouping import column_roles
from gaplens.data.layout import apply_where, choose_rows
from gaplens.tasks.detection.coco.boxes import box_notes, check_boxes
from gaplens.tasks.detection.coco.fields import SIZE, Field, find_fields
from gaplens.tasks.detection.coco.joins import KEYS, file_name
from gaplens.tasks.detection.coco.truth import Truth, read_truth

_HEADER = ["object_id", "category", "image_id", "file_name"]
_ROLES = {"image_id": 0, "topics": 1, "path": 3}


@dataclass
class Scenes:
    truth: Truth
    tables: list[Table]
    photo_columns: set[str]  # by their plain names
    picks_objects: bool  # `where` chooses objects by something that no detection has


def photo_unit(image_id: str) -> str:
    """A photo's id among the units, where annotations have the bare numbers."""
    return f"photo/{image_id}"


def open_scenes(dataset: Dataset, base: str, groups: Mapping[str, Group]) -> Scenes:
    locations = [each for path in dataset.catalog for each in catalog_files(locate(path, base))]
    files = [each for each in locations if unpacked_suffix(each) == ".json"]
    if len(files) != 1:
        raise InputError(
            f"A {dataset.task} catalog is one COCO file (.json) and any tables to join to it, but "
            f"this one has {len(files)} such files. Merge them, or audit each in its own home."
        )
    with reading(files[0]):
        truth = read_truth(files[0], dataset.encoding)
    check_boxes(truth)
    joined = [_joined(each, dataset.encoding) for each in locations if each not in files]
    fields, notes = find_fields(truth, joined, _HEADER)
    tables = [_table(truth, fields, rows, dataset, groups) for rows in _rows(truth, fields)]
    tables[0].sheet.notes += [*notes, *box_notes(truth)]
    tables[0].sheet.faults = {n: a.fault for n, a in enumerate(truth.annotations, 1) if a.fault}
    own = {plain_name(name) for name, field in fields.items() if field.is_of_photos}
    own.update(map(plain_name, _HEADER[2:]))
    of_category = {plain_name(name) for name, field in fields.items() if field.is_of_category}
    choose_rows(tables[:1], dataset)
    if dataset.where:
        where = {name: each for name, each in dataset.where.items() if plain_name(name) in own}
        apply_where(tables[1:], where)
        tables[1].sheet.notes.clear()
    picks_objects = bool(set(map(plain_name, dataset.where)) - own - of_category - {"category"})
    return Scenes(truth, tables, own, picks_objects)


def with_size_bins(groups: Mapping[str, Group], scenes: Scenes) -> dict[str, Group]:
    """An object's size is a measure, so it comes in quarters unless the user gives bins."""
    is_ours = scenes.tables[0].sheet.header[-1] == SIZE
    return {
        name: group.model_copy(update={"bins": 4})
        if is_ours and plain_name(group.column or "") == SIZE and not group.bins
        else group
        for name, group in groups.items()
    }


def _joined(location: str, encoding: str) -> Table:
    """A `person_id` that repeats beside a photo's key names people, not annotations."""
    table = Table(location, encoding, KEYS)
    if plain_name(table.heading("object") or "") == "personid" and len(table.positions) > 1:
        people = list(filter(None, table.ids("object")))
        photos = table.ids("photo" if "photo" in table.positions else "file")
        if len(set(people)) < len(people) and len(set(photos)) == len(photos):
            del table.positions["object"]
    return table


def _rows(truth: Truth, fields: dict[str, Field]) -> tuple[list[Row], list[Row]]:
    paths = {key: file_name(truth, key) for key in truth.images}
    columns = [(field.is_of_photos, field.cells.get) for field in fields.values()]

    def row(unit: str, topic: str | None, image_id: str, object_id: str) -> list[object]:
        cells = (cell(image_id if is_of_photos else object_id) for is_of_photos, cell in columns)
        return [unit, topic, image_id, paths.get(image_id), *cells]

    objects = (row(a.object_id, a.topic, a.image_id, a.object_id) for a in truth.annotations)
    photos = (row(photo_unit(key), None, key, "") for key in truth.images)
    return list(enumerate(objects, 1)), list(enumerate(photos, 1))


def _table(
    truth: Truth,
    fields: dict[str, Field],
    rows: list[Row],
    dataset: Dataset,
    groups: Mapping[str, Group],
) -> Table:
    if fixed := [key for key in dataset.columns if role_of(key) in _ROLES]:
        raise InputError(f"A COCO file names its own {fixed[0]}. Remove it from [dataset.columns].")
    sheet = Sheet(truth.location, [*_HEADER, *fields], rows)
    sheet.tasks["category"] = ListedClasses(
        {topic: topic for topic in truth.topics.values() if topic}
    )
    names = {r: n for r, n in with_overrides(dataset.columns).items() if r not in _ROLES}
    mapped = [role_of(key) for key, column in dataset.columns.items() if column]
    if "household" not in mapped:  # a `place` is a scene here, and no home
        names["household"] = [name for name in names["household"] if name != "place"]
    table = Table(sheet, dataset.encoding, names | column_roles(groups))
    table.positions |= _ROLES
    table.require(mapped, "Correct {role} under [dataset.columns].")
    return table
