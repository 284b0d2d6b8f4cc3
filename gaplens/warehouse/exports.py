"""Tables as text: CSV that a spreadsheet opens as data, and tables for people to read."""

import csv
import re
from collections.abc import Callable, Iterable, Sequence
from typing import TextIO

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# tabulate leaves these, which LaTeX's usual fonts print as a dash and as curly quotes.
_MORE_LATEX = str.maketrans(
    {"|": r"\textbar{}", '"': r"\texttt{\char34}", "`": r"\textasciigrave{}"}
)
# `rounded`, in SQL.
ROUNDED = "if(abs({0}) >= 0.01, round({0}::double, 4), printf('%.3g', {0})::double)"


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_inert, header))
    writer.writerows(map(_inert, row) for row in rows)


def rounded(value: float) -> float:
    """To four decimals, or to three digits where that would hide a small value."""
    return round(value, 4) if abs(value) >= 0.01 else float(f"{value:.3g}")


def markdown_text(text: str) -> str:
    """Users' names stay text where Markdown is rendered."""
    return re.sub(r"([\\`*_\[\]<>|$~&])", r"\\\1", " ".join(text.split()))


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    return _laid_out(header, rows, "pipe", markdown_text)


def latex_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """For the booktabs package. A row that began with `[` or `*` would be read as an option."""
    table = _laid_out(header, rows, "latex_booktabs", lambda text: " ".join(text.split()))
    table = re.sub(r"([-',])(?=\1)", r"\1{}", table.translate(_MORE_LATEX))  # no ligatures
    return re.sub(r"(?m)^( +)([\[*])", r"\1{\2}", table)


def _laid_out(
    header: Sequence[str], rows: Sequence[Sequence[object]], form: str, clean: Callable[[str], str]
) -> str:
    from tabulate import tabulate  # type: ignore[import-untyped]

    def text(cell: object) -> str:
        return (
            "" if cell is None else clean(str(rounded(cell) if isinstance(cell, float) else cell))
        )

    sides = [
        "right" if any(type(cell) in (int, float) for cell in column) else "left"
        for column in zip(*rows, strict=True)
    ]
    cells = [list(map(text, row)) for row in rows]
    return tabulate(cells, list(map(clean, header)), form, disable_numparse=True, colalign=sides)


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
