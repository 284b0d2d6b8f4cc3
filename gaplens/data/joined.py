"""A group's column from a file of its own, such as a saved slice."""

import os
from dataclasses import replace

import pyarrow as pa

from gaplens.base.errors import InputError, for_example
from gaplens.data.catalog import CatalogRequest
from gaplens.data.columns import ID_NAMES, Table
from gaplens.data.files import as_text, locate
from gaplens.data.grouping import Axis
from gaplens.data.identities import no_shared_ids
from gaplens.data.rounded_ids import refuse_rounded
from gaplens.data.totals import drop_unknown_totals


def join_column(
    rows: pa.Table, unchosen_ids: set[str], axis: Axis, request: CatalogRequest
) -> Table:
    """The axis's column as a table with one row for each of the catalog's. It is blank where the
    file lacks the row's id."""
    location, encoding = locate(axis.group.file or "", request.base), request.dataset.encoding
    if "://" not in location and not os.path.isfile(location):
        raise InputError(f"There is no file at {location}. Correct `file` under [groups].")
    table = Table(location, encoding, {"image_id": ID_NAMES, axis.role: [axis.group.column or ""]})
    table.require(["image_id", axis.role])
    ids = rows["image_id"].to_pylist()
    known = set(ids)
    drop_unknown_totals(table, known.__contains__)
    refuse_rounded(table, "image_id", known | unchosen_ids)
    sheet, found = table.sheet, _cells_by_id(table, axis.role)
    if known.isdisjoint(found):
        raise no_shared_ids(location, "`file` under [groups]", found, known)
    if lacking := len(known - found.keys() - {""}):
        sheet.notes.append(f"{sheet.name} lacks {lacking:,} of the images, so they are (missing).")
    if unknown := sorted(found.keys() - known - unchosen_ids):
        sheet.notes.append(
            f"The catalog lacks {len(unknown):,} of the ids in {sheet.name}."
            + for_example(map(repr, unknown))
        )
    numbers, cells = zip(*(found.get(image_id, (0, None)) for image_id in ids), strict=True)
    table.sheet = replace(
        sheet, header=[table.heading(axis.role) or ""], columns=[[*cells]], row_numbers=[*numbers]
    )
    table.positions = {axis.role: 0}
    return table


def _cells_by_id(table: Table, role: str) -> dict[str, tuple[int, object]]:
    """For each id, the number of its first row and its cell. Rows that repeat an id must agree."""
    location, found = table.sheet.location, dict[str, tuple[int, object]]()
    for row, image_id, cell in zip(table.row_numbers, table.ids(), table.column(role), strict=True):
        if not image_id or row in table.sheet.overlong_rows:
            raise InputError(
                f"{location}, row {row}: give an id, and no more cells than the header has."
            )
        first_row, first_cell = found.setdefault(image_id, (row, cell))
        if as_text(first_cell) != as_text(cell):
            raise InputError(
                f"{location}, rows {first_row} and {row} give {image_id!r} different values. "
                "Keep one."
            )
    return found
