"""Turning cells into scores, and the `Grid` that every layout of probabilities is read into."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from gaplens.base.errors import InputError
from gaplens.data.columns import Table
from gaplens.data.files import as_text
from gaplens.models.shared.topic_scores import Scores

_TRUTHS = {"true": "1", "false": "0"}


class Grid(NamedTuple):
    ids: list[str]
    labels: list[str]
    scores: Scores  # a row for each id, a column for each label
    lacks: Callable[[int, int], str]  # the error message for a score that is not finite
    headings: list[str]  # of the columns that the scores came from
    notes: list[str]


def as_scores(cells: Sequence[Any]) -> Scores:
    """A cell that is no number becomes NaN. Scores have no thousands separators, so a comma is the
    decimal mark unless any cell has a point."""
    with suppress(ValueError, TypeError, OverflowError):
        return np.fromiter(map(float, cells), np.float64, len(cells))
    texts = [as_text(cell).lower().replace("\N{MINUS SIGN}", "-") for cell in cells]
    if not any("." in text for text in texts):
        texts = [text.replace(",", ".") for text in texts]
    return np.fromiter(map(_number, texts), np.float64, len(texts))


def _number(text: str) -> float:
    try:
        return float(_TRUTHS.get(text, text))
    except ValueError:
        return np.nan


def no_number(table: Table, index: int, at: int) -> str:
    row, text = table.row_numbers[index], as_text(table.sheet.columns[at][index])
    problem = f"has {text[:40]!r}, which is no finite number" if text else "is blank or NaN"
    return (
        f"{table.sheet.location}, row {row}: the column {table.sheet.header[at]!r} {problem}. "
        "Correct it, or remove the image, which is then left out for every model."
    )


def first_rows(table: Table, ids: Sequence[str], keys: Any, scores: Scores) -> Any:
    """The index of the first row with each key. Rows that repeat must agree."""
    _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
    if len(firsts) < len(keys):
        earlier = scores[firsts[which]]
        differs = (scores != earlier) & ~(np.isnan(scores) & np.isnan(earlier))
        for index in np.flatnonzero(differs.any(axis=1))[:1]:
            rows = table.row_numbers
            raise InputError(
                f"{table.sheet.location}, row {rows[index]}: {ids[index]!r} already has "
                f"another value, in row {rows[firsts[which[index]]]}. Keep one of them. If the "
                "file holds several models or seeds, save each as a file of its own."
            )
    return firsts


def numbered(names: Sequence[str]) -> tuple[list[str], Any]:
    """The distinct names in order of first use, and the index of each given name among them."""
    places = {name: at for at, name in enumerate(dict.fromkeys(names))}
    return list(places), np.fromiter(map(places.__getitem__, names), np.int64, len(names))


def grid_of_rows(
    table: Table,
    ids: list[str],
    labels: list[str],
    scores: Scores,
    places: list[int],
    notes: list[str],
) -> Grid:
    """For a file with one row for each image. `places` has the position of each label's column."""
    distinct, keys = numbered(ids)
    firsts = first_rows(table, ids, keys, scores)

    def lacks(row: int, column: int) -> str:
        return no_number(table, firsts[row], places[column])

    headings = [table.sheet.header[at] for at in places]
    return Grid(distinct, labels, scores[firsts], lacks, headings, notes)


def other_headings(table: Table, places: list[int]) -> list[str]:
    used = {table.positions["image_id"], *places}
    return [name for at, name in enumerate(table.sheet.header) if name and at not in used]
