"""Numbers as people type them: 1998, $1,998, 1.998,50 €, 1 998. The Unicode CLDR tells a
currency from any other word."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cache

from babel import Locale, UnknownLocaleError
from babel.core import get_global

from gaplens.base.errors import InputError, some
from gaplens.data.columns import Table
from gaplens.data.files import as_text, distinct_cells, map_cells

_INFINITY = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)
_SIGN = r"(?:[^\d\s.,+\-]{1,5}\.?)?"
_AMOUNT = re.compile(rf"([-+]?)\s*({_SIGN})\s*([-+]?[.,]?\d(?:.*\d)?)\s*({_SIGN})")


def read_numbers(
    table: Table, role: str, decimal: str | None, percents: bool = False
) -> list[float | None]:
    """The column's numbers, with None for a cell that is not a number. With `percents`, `70%` is
    0.7.

    `1,998` can be read two ways. The setting decides, else the column's other values, else the
    kind of file; if none of them can, the user is asked.
    """
    cells = table.column(role)
    if role not in table.positions:
        return cells
    check_currencies([table], role)
    readings = map_cells(_readings_with_percents if percents else _readings, cells)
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


def read_measurements(table: Table, role: str, decimal: str | None) -> list[float | None]:
    """Like `read_numbers`, but refuses any cell that is not a number, a blank or a placeholder."""
    numbers = read_numbers(table, role, decimal, percents=True)
    if None in numbers:
        for row, cell, number in zip(table.row_numbers, table.values(role), numbers, strict=True):
            if number is None and (text := as_text(cell)) not in ("", "NA"):
                raise InputError(
                    f"{table.sheet.location}, row {row}: the {table.heading(role)} {text[:40]!r} "
                    "is not a number. Correct it, or leave it blank."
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
    signs = {sign.casefold() for sign in first_places}
    if len(signs) > 1 and not set.intersection(*(_meanings().get(s, set()) for s in signs)):
        raise InputError(
            f"The {tables[0].heading(role)} is in several currencies, which cannot be ranked: "
            f"{some((f'{sign} ({place})' for sign, place in first_places.items()), 10)}. "
            "Convert them to one."
        )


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


def without_percent(text: str) -> str:
    """`70.2e-2` for `70.2 %`, which gives exactly the float that `0.702` does."""
    return f"{text.strip('%').strip()}e-2" if "%" in text else text


def _readings_with_percents(cell: object) -> dict[str, float]:
    return _readings(without_percent(cell.strip()) if isinstance(cell, str) else cell)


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


def split_currency(text: str) -> tuple[str, str]:
    """The number and its currency's sign, or the whole text and no sign."""
    if match := _AMOUNT.fullmatch(text):
        minus, before, number, after = match.groups()
        signs = [sign.rstrip(".") for sign in (before, after) if sign]
        if signs and all(map(_is_sign, signs)):
            return minus + number, max(signs, key=len)  # the code, in `$5 CAD`
    return text, ""


@cache
def _is_sign(sign: str) -> bool:
    if len(sign) == 1:  # a lone letter is more often something else: 5K, Q1
        return unicodedata.category(sign) == "Sc"
    return sign.casefold() in _meanings()


@cache
def _meanings() -> dict[str, set[str]]:
    """Each sign, with the currencies in use that it stands for somewhere."""
    found: dict[str, set[str]] = {}
    for territory, history in get_global("territory_currencies").items():
        locales = [Locale("en"), Locale("en", "CA")]
        with suppress(UnknownLocaleError, ValueError):
            locales.append(Locale.parse(f"und_{territory}"))
        for code, _, ended, is_tender in history:
            if is_tender and not ended:
                for sign in [code, *(each.currency_symbols.get(code, code) for each in locales)]:
                    plain = unicodedata.normalize("NFKC", sign).rstrip(".").casefold()
                    found.setdefault(plain, set()).add(code)
    return found
