"""A group's column from a file of its own, such as a saved slice."""

import os
from collections.abc import Sequence

from gaplens.base.errors import InputError, for_example, some
from gaplens.data.columns import ID_NAMES, Table
from gaplens.data.entry import Entry
from gaplens.data.files import Row, as_text
from gaplens.data.grouping import Axis


def join_column(
    entries: Sequence[Entry], unchosen: set[str], axis: Axis, location: str, encoding: str
) -> Table:
    """The file with one row for each entry, which is blank where the file lacks its id."""
    if "://" not in location and not os.path.isfile(location):
        raise InputError(f"There is no file at {location}. Correct `file` under [groups].")
    table = Table(location, encoding, {"image_id": ID_NAMES, axis.role: [axis.group.column or ""]})
    table.require(["image_id", axis.role])
    known, sheet = {entry.image_id for entry in entries}, table.sheet
    found: dict[str, tuple[Row, str]] = {}
    for row, image_id, cell in zip(sheet.rows, table.ids(), table.column(axis.role), strict=True):
        if not image_id or any(map(as_text, row[1][len(sheet.header) :])):
            raise InputError(
                f"{location}, row {row[0]}: give an id, and no more cells than the header has."
            )
        first, value = found.setdefault(image_id, (row, as_text(cell)))
        if value != as_text(cell):
            raise InputError(
                f"{location}, rows {first[0]} and {row[0]} give {image_id!r} different values. "
                "Keep one."
            )
    if known.isdisjoint(found):
        raise InputError(
            f"{location}, which `file` under [groups] names, has none of the catalog's ids.\n"
            f"  Its ids:       {some(map(repr, sorted(found)), 3)}\n"
            f"  The catalog's: {some(map(repr, sorted(known)), 3)}\n"
            "Write them as the catalog does, in a column named image_id."
        )
    if lacking := len(known - found.keys() - {""}):
        sheet.notes.append(f"{sheet.name} lacks {lacking:,} of the images, so they are (missing).")
    if unknown := sorted(found.keys() - known - unchosen):
        sheet.notes.append(
            f"The catalog lacks {len(unknown):,} of the ids in {sheet.name}."
            + for_example(map(repr, unknown))
        )
    sheet.rows = [found[e.image_id][0] if e.image_id in found else (0, []) for e in entries]
    return table
