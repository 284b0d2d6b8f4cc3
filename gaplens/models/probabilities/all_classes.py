"""A file with a number for each of the model's own classes, which the settings map to topics."""

from collections.abc import Sequence

import numpy as np

from embeddings.models.imagenet import background_hint
from gaplens.base.errors import InputError, some, suggest
from gaplens.data.columns import Table, plain_name
from gaplens.data.names import list_parts
from gaplens.models.probabilities.cells import (
    Grid,
    as_scores,
    first_rows,
    grid_of_rows,
    numbered,
    other_headings,
)
from gaplens.models.probabilities.headings import readings
from gaplens.models.probabilities.long import is_long
from gaplens.models.probabilities.other_classes import NO_CLASSES
from gaplens.models.probabilities.wide import holds_vectors
from gaplens.models.shared.label_maps import ClassFinder


def read_all_classes(table: Table, ids: list[str], stated: Sequence[str] | None) -> Grid:
    """The grid's `labels` are the `stated` classes, or else the file's own names or numbers."""
    if "probability" in table.positions and holds_vectors(table):
        grid = _from_lists(table, ids)
    elif {"topic", "probability"} <= table.positions.keys() and is_long(table, ids):
        grid = _from_rows(table, ids)
    else:
        grid = _from_columns(table, ids)
    if not stated:
        return grid
    finder, order = ClassFinder(stated, is_ordered=True), dict[int, int]()
    for column, text in enumerate(grid.labels):
        # Two classes may have one name, as ImageNet's cranes do.
        if not (free := [at for at in finder.find(text) if at not in order]):
            raise InputError(
                f"{table.sheet.location} has a class {text!r}, which `classes` lacks or has "
                f"given to another column.{background_hint(len(grid.labels))} "
                + suggest(text, stated)
            )
        order[free[0]] = column
    if missing := [name for at, name in enumerate(stated) if at not in order]:
        raise InputError(
            f"{table.sheet.location} has no probabilities of {some(map(repr, missing))}. Give one "
            "for each of `classes`, or remove that setting."
        )
    columns = [order[at] for at in range(len(stated))]
    return grid._replace(
        labels=list(stated),
        scores=grid.scores[:, columns],
        lacks=lambda row, column: grid.lacks(row, columns[column]),
    )


def _from_lists(table: Table, ids: list[str]) -> Grid:
    cells, at = table.column("probability"), table.positions["probability"]
    lists = [as_scores(c if isinstance(c, list) else list_parts(c, None) or []) for c in cells]
    width = max(map(len, lists))
    scores = np.stack([each if len(each) == width else np.full(width, np.nan) for each in lists])
    distinct, keys = numbered(ids)
    firsts = first_rows(table, ids, keys, scores)

    def lacks(row: int, _: int) -> str:
        return (
            f"{table.sheet.location}, row {table.row_numbers[firsts[row]]} has no whole list of "
            f"{width:,} finite numbers. Correct it, or remove the image."
        )

    names = list(map(str, range(width)))
    return Grid(distinct, names, scores[firsts], lacks, [table.sheet.header[at]], [])


def _from_rows(table: Table, ids: list[str]) -> Grid:
    (names, columns), (distinct, rows) = numbered(table.ids("topic")), numbered(ids)
    given = as_scores(table.column("probability"))
    firsts = first_rows(table, ids, rows * len(names) + columns, given[:, None])
    if 2 * len(firsts) < len(distinct) * len(names):  # before a vast, empty matrix is made
        raise InputError(
            f"{table.sheet.location} lacks most of its {len(names):,} classes for most images. "
            "Give each image a row for every class, not only for the likeliest."
        )
    scores = np.full((len(distinct), len(names)), np.nan)
    scores[rows[firsts], columns[firsts]] = given[firsts]

    def lacks(row: int, column: int) -> str:
        return (
            f"{table.sheet.location}, row {table.row_numbers[ids.index(distinct[row])]}: "
            f"{distinct[row]!r} has no finite number for {names[column]!r}. Give each image a row "
            "for every class."
        )

    return Grid(distinct, names, scores, lacks, [table.heading("probability") or ""], [])


def _from_columns(table: Table, ids: list[str]) -> Grid:
    """The classes are the largest family of headings, such as `prob_…`. A heading with no such word
    counts only if its column holds fractions, which the truth or a group would not."""
    header, families = table.sheet.header, dict[str, dict[int, str]]()
    for at, heading in enumerate(header):
        if heading and at != table.positions["image_id"]:
            [bare, *worded] = readings(heading)
            for word, name in worded or [bare]:
                families.setdefault(word, {})[at] = name
    word = max(families, key=lambda each: (len(families[each]), bool(each)), default="")
    columns = {at: as_scores(table.cells_at(at)) for at in families.get(word, {})}
    if not word:
        columns = {at: each for at, each in columns.items() if _is_class(header[at], each)}
    if not columns:
        raise InputError(
            f"{table.sheet.location} has no column for each class. Its columns are "
            f"{some(map(repr, header), 20)}. Name them alike, such as prob_0 and prob_1."
        )
    scores, places = np.column_stack(list(columns.values())), list(columns)
    rest = other_headings(table, places)
    note = f"{table.sheet.location} has columns that are no classes: {some(map(repr, rest))}."
    labels = [families[word][at] for at in places]
    return grid_of_rows(table, ids, labels, scores, places, [note] if rest else [])


def _is_class(heading: str, scores: np.ndarray) -> bool:
    """Whether a column looks like a class's probabilities: it has fractions, or is all zeros."""
    numbers = scores[np.isfinite(scores)]
    is_like_one = (numbers % 1).any() or not numbers.any()
    return bool(len(numbers) and is_like_one and plain_name(heading) not in NO_CLASSES)
