"""Long ids that lost digits because a spreadsheet, or another program, took them for numbers.

They cannot be restored. Read as they are, they would merge images or people, or match nothing.
"""

import re
from collections.abc import Collection

from gaplens.base.errors import InputError
from gaplens.data.columns import Table
from gaplens.data.files import texts_like

_KEPT, _SHOWN = 15, 6  # the digits that a spreadsheet keeps, and shows in scientific notation
# A spreadsheet writes a number in scientific notation once it has 12 digits.
_SCIENTIFIC = r"[1-9](?:[.,]([0-9]+))?([eE])\+0?(1[1-9]|[2-9][0-9]|[12][0-9][0-9])"
_LONG = r"[1-9][0-9]{11,}(?:\.0)?"
_ROUND = r"[1-9][0-9]{10,}0(?:\.0)?"


def refuse_rounded(table: Table, role: str, catalog_ids: Collection[str] | None = None) -> None:
    """Raises if the role's ids have lost digits. Zeros at the end may be real, so in a catalog they
    count only if such ids repeat, and in any other file only if they fail to match the catalog."""
    if role not in table.positions:
        return
    location, cells = table.sheet.location, list(map(str, table.column(role)))
    if rounded := texts_like(cells, _SCIENTIFIC):
        longest = max((len(_digits(text)) for text in texts_like(cells, _LONG)), default=0)
        rounded = {text for text in rounded if _lacks_digits(text, longest)}
    cut = _cut_to_zeros(cells)
    if catalog_ids is None:
        if cut and len(cut) < sum(map(cut.__contains__, cells)):
            rounded |= cut
    elif unknown := {
        text
        for text in texts_like(set(cells).difference(catalog_ids), _LONG)
        if _digits(text) not in catalog_ids
    }:
        if not (ours := _cut_to_zeros(catalog_ids)):
            rounded |= unknown & cut
        elif not cut:
            raise _error(
                f"The catalog's ids, such as {min(ours)!r}, have zeros in place of their last "
                f"digits, and {location} has ids such as {_digits(min(unknown))!r}",
                "the catalog",
            )
    if rounded:
        at, text = next((at, text) for at, text in enumerate(cells) if text in rounded)
        how = "lost digits in scientific notation" if "+" in text else "zeros for its last digits"
        place = f"{location}, row {table.row_numbers[at]}"
        raise _error(f"{place}: the {table.heading(role)} {text.strip()!r} has {how}", "the file")


def _lacks_digits(text: str, longest: int) -> bool:
    """`longest` is the length of the column's longest id that is written in full. R writes a round
    number as 2e+11 without loss, but then writes its neighbours in full."""
    [(decimals, letter, exponent)] = re.findall(_SCIENTIFIC, text)
    power = int(exponent)
    is_exact = len(decimals) >= power or (letter == "e" and longest >= power)
    return power > _KEPT or not is_exact


def _cut_to_zeros(texts: Collection[str]) -> set[str]:
    """The long numbers, if they all stop just where a spreadsheet cuts them. Fewer than three may
    do so by chance, and timestamps stop elsewhere."""
    round_numbers = texts_like(texts, _ROUND)
    for kept in (_KEPT, _SHOWN):
        cut = {text for text in round_numbers if len(_digits(text)) > kept}
        if len(cut) >= 3 and max(len(_digits(text).rstrip("0")) for text in cut) == kept:
            others = (_digits(text) for text in texts if text not in cut)
            if not any(len(text) > kept and re.fullmatch(_LONG, text) for text in others):
                return cut
    return set()


def _digits(text: str) -> str:
    return text.strip().removesuffix(".0")


def _error(problem: str, file: str) -> InputError:
    return InputError(
        f"{problem}. A spreadsheet or another program has rounded the ids as numbers, so they no "
        f"longer tell images or people apart. Export {file} again from its source, with that "
        "column as text."
    )
