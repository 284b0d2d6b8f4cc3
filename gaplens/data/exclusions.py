"""The file that `[dataset] exclude` names: images to leave out, each perhaps with a reason."""

from collections.abc import Collection, Iterator, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from gaplens.base.errors import InputError, for_example
from gaplens.data.arrays import Column, distinct, look_up, with_columns
from gaplens.data.catalog import CatalogRequest
from gaplens.data.columns import ID_NAMES, Names, Table
from gaplens.data.files import as_text, locate
from gaplens.data.formats import catalog_files
from gaplens.data.identities import no_shared_ids
from gaplens.data.numerals import plain_whole
from gaplens.data.rounded_ids import refuse_rounded
from gaplens.data.rows import is_usable

_REASON_NAMES = ["reason", "why", "note", "comment"]
_NO_REASON = "it is listed in the `exclude` file"


def open_exclusions(request: CatalogRequest, key_names: Names) -> list[Table]:
    """The files that `exclude` stands for, with the roles in `key_names` and the role `reason`."""
    dataset, names = request.dataset, {**key_names, "reason": _REASON_NAMES}
    files = catalog_files(locate(dataset.exclude, request.base)) if dataset.exclude else []
    return [Table(file, dataset.encoding, names, may_be_empty=True) for file in files]


def exclude(rows: pa.Table, keys: Column, reasons: Mapping[str, str]) -> pa.Table:
    """Excludes each row whose key has a reason, which may be blank, unless the row is excluded
    already or outside the sample. An excluded row's fault no longer counts."""
    worded = {key: reason or _NO_REASON for key, reason in reasons.items()}
    listed = pc.if_else(rows["is_outside_sample"], None, look_up(keys, worded))
    exclusions = pc.coalesce(rows["exclusion"], listed)
    faults = pc.if_else(exclusions.is_valid(), None, rows["fault"])
    return with_columns(rows, {"exclusion": exclusions, "fault": faults})


def exclude_listed(
    rows: pa.Table, unchosen_ids: set[str], request: CatalogRequest, notes: list[str]
) -> pa.Table:
    """Excludes the rows whose ids are in the `exclude` file, if there is one."""
    if not request.dataset.exclude:
        return rows
    location = locate(request.dataset.exclude, request.base)
    tables = open_exclusions(request, {"image_id": ID_NAMES})
    known = unchosen_ids.union(distinct(rows["image_id"]))
    reasons: dict[str, set[str]] = {}
    for table in tables:
        for typed, reason in _listed(table, known):
            # Our own CSV exports put an apostrophe before an id that could pass for a formula.
            spellings = [typed, typed.replace("\\", "/"), typed.removeprefix("'")]
            image_id = next((each for each in spellings if each in known), typed)
            reasons.setdefault(image_id, set()).add(reason)
    unknown = sorted(reasons.keys() - known)
    if reasons and len(unknown) == len(reasons):
        raise no_shared_ids(location, "`exclude` under [dataset]", unknown, known)
    joined = {image_id: "; ".join(sorted(given - {""})) for image_id, given in reasons.items()}
    rows = exclude(rows, rows["image_id"], joined)
    if reasons and not pc.any(is_usable(rows)).as_py():
        raise InputError(f"{location} excludes every usable image. List only those to leave out.")
    notes += [note for table in tables for note in table.sheet.notes]
    if unknown:
        notes.append(
            f"The catalog lacks {len(unknown):,} of the ids in the `exclude` file, so they exclude "
            f"nothing.{for_example(map(repr, unknown))}"
        )
    return rows


def _listed(table: Table, known: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each id in the file, with its reason."""
    sheet = table.sheet
    if "image_id" not in table.positions and len(sheet.header) <= 1:
        table.positions["image_id"] = 0
        yield from ((first, "") for first in _first_of_bare_list(table, known))
    table.require(["image_id"], "Name the column of ids image_id.")
    refuse_rounded(table, "image_id", known)
    cells = zip(table.row_numbers, table.ids(), table.values("reason"), strict=True)
    for row, image_id, reason in cells:
        if not image_id:
            raise InputError(f"{sheet.location}, row {row} has no id. Add it, or remove the row.")
        yield image_id, as_text(reason)


def _first_of_bare_list(table: Table, known: Collection[str]) -> list[str]:
    """The first id of a list with no header, which was read as the header. The header `0` is
    not an id, because pandas writes it above a column that has no name."""
    header = table.sheet.header
    if table.row_numbers[:1] == [1]:  # the format keeps its columns' names apart from the rows
        return []
    if header != ["0"]:
        return [plain_whole(first) for first in header if first]
    if "0" in known and "0" not in table.ids():
        raise InputError(
            f"{table.sheet.location} starts with 0, which may be the image 0, or the header that "
            "pandas gives a column with no name. Write image_id above it, or in its place."
        )
    return []
