"""Tables whose rows name a COCO file's annotations or photos."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from gaplens.base.errors import InputError, for_example, some
from gaplens.data.columns import Table
from gaplens.data.files import as_text
from gaplens.tasks.detection.coco.truth import Truth

# A table's key is the first of these that it has. FACET calls an annotation's id `person_id`.
KEYS = {
    "object": ["object_id", "annotation_id", "ann_id", "person_id"],
    "photo": ["image_id", "photo_id"],
    "file": ["file_name", "path", "image", "file"],
}


class Keyed(NamedTuple):
    """What a table's rows are about."""

    is_of_photos: bool  # otherwise they are about annotations
    ids: list[str | None]  # each row's id in the COCO file, or None if the file lacks it
    notes: list[str]


def find_keys(table: Table, truth: Truth) -> Keyed:
    """Matches the table's rows to the COCO file, by the first key column in which any match."""
    location, problem = table.sheet.location, ""
    for role in (role for role in KEYS if role in table.positions):
        known, typed = _known(truth, role), [t.replace("\\", "/") for t in table.ids(role)]
        if role == "object" and (shared := truth.unusable_ids.intersection(filter(None, typed))):
            raise InputError(
                f"{location} names the annotation {min(shared)}, but several have that id in "
                f"{truth.location}. Give each its own id in both files."
            )
        unknown = [text for text in typed if text not in known]
        if len(unknown) < len(typed) or not typed:
            notes = list(table.sheet.notes)
            if unknown:
                notes.append(
                    f"{len(unknown):,} of the rows of {table.sheet.name} have a "
                    f"{table.heading(role)} that the COCO file lacks."
                    + for_example(map(repr, unknown), 3)
                )
            return Keyed(role != "object", list(map(known.get, typed)), notes)
        problem = problem or (
            f"No {table.heading(role)} in {location} is in {truth.location}.\n"
            f"  Its own:         {some(map(repr, typed), 3)}\n"
            f"  The COCO file's: {some(map(repr, known), 3)}\n"
        )
    raise InputError(
        (problem or f"{location} has no column that says what each row is about. ")
        + "Name annotations in a column object_id, or photos in a column image_id or file_name."
    )


def joined_fields(table: Table, ids: list[str | None]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each column that is not a key, with its cells by id. Rows that repeat an id must agree."""
    first_rows: dict[str, tuple[int, list[str]]] = {}
    for key, row, *cells in zip(ids, table.row_numbers, *table.sheet.columns, strict=True):
        texts = list(map(as_text, cells))
        if row in table.sheet.overlong_rows:
            raise InputError(
                f"{table.sheet.location}, row {row} has more cells than the header. Quote cells "
                "that hold a separator."
            )
        if key and (first := first_rows.setdefault(key, (row, texts)))[1] != texts:
            raise InputError(
                f"{table.sheet.location}, row {row} is about the same thing as row {first[0]}, "
                "with other values. Keep one; or, if each row is an annotation, give its id in a "
                "column object_id."
            )
    for at, name in enumerate(table.sheet.header):
        if name and at not in table.positions.values():
            pairs = zip(ids, table.cells_at(at), strict=True)
            yield name, {key: cell for key, cell in pairs if key}


def _known(truth: Truth, role: str) -> dict[str, str]:
    """The COCO id for each text that a key of this role may hold. A file's name alone will do,
    unless two photos share one."""
    if role == "object":
        return {each.object_id: each.object_id for each in truth.annotations}
    if role == "photo":
        return {key: key for key in truth.images}
    paths = {key: file_name(truth, key) for key in truth.images}
    names = {path.rpartition("/")[2]: key for key, path in paths.items()}
    return {path: key for key, path in paths.items() if path} | (
        names if len(names) == len(paths) else {}
    )


def file_name(truth: Truth, image_id: str) -> str:
    """LVIS has only a `coco_url`, which ends with the photo's folder and name in COCO."""
    image = truth.images[image_id]
    from_url = "/".join(as_text(image.get("coco_url")).split("/")[-2:])
    return as_text(image.get("file_name")).replace("\\", "/") or from_url
