"""Numbers as people type them: 1998, $1,998, 1.998,50 €, 1 998."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from gaplens.base.errors import InputError
from gaplens.data.columns import Table
from gaplens.data.currencies import require_one_currency, split_currency
from gaplens.data.files import as_text, distinct_cells, map_cells

_INFINITY = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)


def read_numbers(table: Table, role: str, decimal: str | None) -> list[float | None]:
    """The column's numbers, with None for a cell that is not a number.

    `1,998` can be read two ways. The setting decides, else the column's other values, else the
    kind of file; if none of them can, the user is asked.
    """
    cells = table.column(role)
    if role not in table.positions:
        return cells
    check_currencies([table], role)
    readings = map_cells(_readings, cells)
    marks = Counter(mark for each in readings if len(each) == 1 for mark in each)
    numbers = []
    for row, cell, each in zip(table.row_numbers, cells, readings, strict=True):
        values: Sequence[float] = sorted(set(each.values()))
        if len(values) < 2:
            numbers.append(values[0] if values else None)
        elif mark := decimal or _likely_mark(as_text(cell), marks, table.sheet.delimiter):
            numbers.append(each[mark])
        else:
            raise InputError(
                f"{table.sheet.location}, row {row}: the {table.heading(role)} {as_text(cell)!r} "
                f'could be {values[0]:g} or {values[1]:g}. Set `decimal = "."` or `decimal = ","` '
                "under [dataset] in audit.toml."
            )
    return numbers


def read_ranked(table: Table, role: str, decimal: str | None) -> list[float | None]:
    """Like `read_numbers`, but keeps infinities, since they can be put in bins."""
    infinities = map_cells(_infinity, table.column(role))
    pairs = zip(infinities, read_numbers(table, role, decimal), strict=True)
    return [infinity or number for infinity, number in pairs]


def _infinity(cell: object) -> float | None:
    text = _typed(cell)
    return float(text) if _INFINITY.fullmatch(text) else None


def is_number(text: str) -> bool:
    return bool(_readings(text))


def check_currencies(tables: Sequence[Table], role: str) -> None:
    """Raises if the column's amounts are in several currencies."""
    first_places: dict[str, str] = {}
    for table in tables:
        cells = table.column(role)
        for cell in distinct_cells(cells):
            sign = split_currency(_typed(cell))[1] if isinstance(cell, str) else ""
            if sign and sign not in first_places:
                row = table.row_numbers[cells.index(cell)]
                first_places[sign] = f"{table.sheet.name}, row {row}"
    require_one_currency(first_places, tables[0].heading(role))


def _likely_mark(text: str, marks_in_column: Counter[str], delimiter: str | None) -> str | None:
    """The decimal mark of an ambiguous number, or None if the evidence is weak or conflicts.

    `marks_in_column` counts the cells that can be read in only one way. Two or more decide it. A
    single one is not enough, but it must agree with the other hints.
    """
    if marks_in_column.total() > 1:
        return next(iter(marks_in_column)) if len(marks_in_column) == 1 else None
    hints = set()
    # Where the decimal mark is a comma, spreadsheets separate cells with semicolons.
    if delimiter == ",":
        hints.add(".")
    if split_currency(text)[1]:
        # Money seldom has a third decimal, but computed incomes such as $26.994 do.
        if "," in text:
            hints.add(".")
        elif delimiter in (",", ";"):
            hints.add(",")
        if delimiter == ";":
            hints.add(",")
    return hints.pop() if len(hints) == 1 and marks_in_column.keys() <= hints else None


def _typed(cell: object) -> str:
    return as_text(cell).replace("\N{MINUS SIGN}", "-")


def _readings(cell: object) -> dict[str, float]:
    """The cell's value under each decimal mark that makes sense of it."""
    if isinstance(cell, int | float | Decimal) and not isinstance(cell, bool):
        return dict.fromkeys(".,", float(cell)) if math.isfinite(cell) else {}
    text = split_currency(_typed(cell))[0]
    found = {}
    for mark, pattern in _PATTERNS.items():
        if pattern.fullmatch(text):
            value = float(re.sub(rf"[^\deE+\-{mark}]", "", text).replace(mark, "."))
            if math.isfinite(value):
                found[mark] = value
    return found


def _pattern(mark: str, other: str) -> re.Pattern[str]:
    """Matches a number whose decimal mark is `mark`, and in which `other` may group the digits."""
    group = f"[{other}\\s'\N{RIGHT SINGLE QUOTATION MARK}]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({group}\d\d)*({group}\d{{3}})+)"  # 1,00,000 as well
    return re.compile(rf"[-+]?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
