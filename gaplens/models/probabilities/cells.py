"""The `Grid` that every layout of probabilities is read into, and the checks on its scores."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaplens.base.errors import InputError, counted, some
from gaplens.data.columns import Table
from gaplens.data.files import as_text
from gaplens.data.names import bare
from gaplens.data.numbers import without_percent
from gaplens.models.job import Job
from gaplens.models.probabilities.headings import readings
from gaplens.models.scope import Scope

Scores = NDArray[np.float64]
_TRUTHS = {"true": "1", "false": "0"}


class Grid(NamedTuple):
    ids: list[str]
    labels: list[str]
    # A row for each id, and a column for each label. In a long file, the classes that are no topic
    # come last, and an image's scores of those are in no order.
    scores: Scores
    lacks: Callable[[int, int], str]  # the error message for a score that is not finite
    headings: list[str]  # of the columns that the scores came from
    notes: list[str]

    def whole_rows(self, job: Job, columns: Sequence[int]) -> tuple[list[str], Scores]:
        """The images with finite scores in these columns, and all of their scores. Raises if an
        evaluated one lacks any."""
        is_finite = np.isfinite(self.scores[:, columns])
        is_whole = is_finite.all(axis=1)
        for row in map(int, np.flatnonzero(~is_whole)):
            if self.ids[row] in job.scope.ids:
                raise InputError(self.lacks(row, columns[is_finite[row].argmin()]))
        return [self.ids[row] for row in np.flatnonzero(is_whole).tolist()], self.scores[is_whole]


def as_scores(cells: Sequence[Any]) -> Scores:
    """A cell that is no number becomes NaN, and `70%` is 0.7. Scores have no thousands separators,
    so a comma is the decimal mark unless any cell has a point."""
    with suppress(ValueError, TypeError, OverflowError):
        return np.fromiter(map(float, cells), np.float64, len(cells))
    texts = [as_text(cell).lower().replace("\N{MINUS SIGN}", "-") for cell in cells]
    if not any("." in text for text in texts):
        texts = [text.replace(",", ".") for text in texts]
    return np.fromiter(map(_number, texts), np.float64, len(texts))


def _number(text: str) -> float:
    try:
        return float(_TRUTHS.get(text) or without_percent(text))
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


def unmatched_note(job: Job, others: Sequence[str], noun: str) -> list[str]:
    """A note on the model's classes or columns that are no label of the audit, if it has any."""
    if not others:
        return []
    return [
        f"{job.name} has {counted(len(others), noun)} that the audit has no label for, and does "
        f"not use: {some(map(repr, others))}."
    ]


def are_probabilities(job: Job, scores: Scores, stated: bool | None) -> tuple[bool, list[str]]:
    """Whether the scores are probabilities, and notes. `stated` is the model's setting."""
    low, high = (scores.min(), scores.max()) if scores.size else (0.0, 0.5)
    is_in_range, span = bool(low >= 0 and high <= 1), f"from {low:.8g} to {high:.8g}"
    if stated and not is_in_range:
        raise InputError(
            f"The scores of {job.name} run {span}, so they are no probabilities. Correct them, or "
            f"remove `is_probability` under {job.section}."
        )
    if stated is False or not is_in_range:
        return False, [
            f"{job.name} gives logits or other scores ({span}), not probabilities. It gets only "
            "the metrics that rank or use a threshold, and no calibration."
        ]
    if scores.size and np.isin(scores, [0, 1]).all():
        return True, [
            f"{job.name} gives only zeros and ones. Its rates at a threshold hold, but AUROC and "
            "average precision see one point of each curve, so they understate a model that has "
            "probabilities."
        ]
    return True, []


def unscored_topics(scope: Scope, labels: Collection[str]) -> list[str]:
    """The topics that need a score but are not among `labels`. One score serves two topics only
    if the model has no third class, since otherwise the two need not add up to 1."""
    topics = scope.topics
    if is_one_enough(scope) and len(labels) == 1 and set(labels) <= set(topics):
        return []
    return sorted(set(topics).difference(labels))


def spaces_hint(missing: Sequence[str], names: Sequence[str]) -> str:
    """A sentence for an error, if a label with no scores is several of the file's `names`."""
    known = {bare(label) for name in names for _, label in readings(name)}
    for label in missing:
        if " " in label and known.issuperset(map(bare, label.split())):
            return (
                f'\nIf spaces separate the labels in {label!r}, set `topic_separator = " "` under '
                "[dataset]."
            )
    return ""


def is_one_enough(scope: Scope) -> bool:
    """Whether one number for each image is enough to score every topic."""
    return len(scope.topics) <= scope.topics_per_score
