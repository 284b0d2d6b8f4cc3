"""The file that `[dataset] exclude` names: images to leave out, each perhaps with a reason."""

from collections.abc import Collection, Iterator, Sequence

from gaplens.base.errors import InputError, for_example, some
from gaplens.data.columns import ID_NAMES, Table
from gaplens.data.entry import Entry
from gaplens.data.files import as_text
from gaplens.data.formats import catalog_files
from gaplens.data.numerals import plain_whole

REASON_NAMES = ["reason", "why", "note", "comment"]
LISTED = "it is listed in the `exclude` file"
_NAMES = {"image_id": ID_NAMES, "reason": REASON_NAMES}


def exclude_listed(
    entries: Sequence[Entry], unchosen: set[str], location: str, encoding: str
) -> list[str]:
    """Marks the listed entries, and returns notes. A listed row's fault no longer counts."""
    known = {entry.image_id for entry in entries} | unchosen
    reasons: dict[str, set[str]] = {}
    tables = [Table(file, encoding, _NAMES, may_be_empty=True) for file in catalog_files(location)]
    for table in tables:
        for typed, reason in _listed(table, known):
            # Our own CSV exports put an apostrophe before an id that could pass for a formula.
            spellings = [typed, typed.replace("\\", "/"), typed.removeprefix("'")]
            image_id = next((each for each in spellings if each in known), typed)
            reasons.setdefault(image_id, set()).add(reason)
    unknown = sorted(reasons.keys() - known)
    if reasons and len(unknown) == len(reasons):
        raise InputError(
            f"{location}, which `exclude` under [dataset] names, has none of the catalog's ids.\n"
            f"  Its ids:       {some(map(repr, unknown), 3)}\n"
            f"  The catalog's: {some(map(repr, sorted(known)), 3)}\n"
            "Write them as the catalog does, in a column named image_id."
        )
    for entry in entries:
        if entry.image_id in reasons and not entry.is_outside_sample:
            given = "; ".join(sorted(reasons[entry.image_id] - {""}))
            entry.exclusion, entry.fault = given or LISTED, None
    if reasons and not any(entry.is_usable for entry in entries):
        raise InputError(f"{location} excludes every usable image. List only those to leave out.")
    note = (
        f"The catalog lacks {len(unknown):,} of the ids in the `exclude` file, so they exclude "
        f"nothing.{for_example(map(repr, unknown))}"
    )
    return [each for table in tables for each in table.sheet.notes] + [note] * bool(unknown)


def _listed(table: Table, known: Collection[str]) -> Iterator[tuple[str, str]]:
    sheet = table.sheet
    if "image_id" not in table.positions and len(sheet.header) <= 1:
        table.positions["image_id"] = 0
        yield from ((first, "") for first in _first_of_bare_list(table, known))
    table.require(["image_id"], "Name the column of ids image_id.")
    cells = zip(table.row_numbers, table.ids(), table.values("reason"), strict=True)
    for row, image_id, reason in cells:
        if not image_id:
            raise InputError(f"{sheet.location}, row {row} has no id. Add it, or remove the row.")
        yield image_id, as_text(reason)


def _first_of_bare_list(table: Table, known: Collection[str]) -> list[str]:
    """A bare list has no header, so what was taken for one is its first id. But pandas heads a
    column that has no name with `0`."""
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
