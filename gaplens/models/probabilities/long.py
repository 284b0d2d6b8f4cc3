"""A row for each image and label."""

import numpy as np
from numpy.typing import NDArray

from gaplens.base.errors import InputError, some
from gaplens.data.columns import Table
from gaplens.models.job import Job
from gaplens.models.probabilities.cells import (
    Grid,
    Scores,
    as_scores,
    first_rows,
    no_number,
    numbered,
    spaces_hint,
    unmatched_note,
    unscored_topics,
)
from gaplens.models.probabilities.headings import label_namer
from gaplens.models.probabilities.other_classes import Candidate, classes_among

_MOST_CELLS = 10_000_000  # of a matrix that is mostly empty


def is_long(table: Table, ids: list[str]) -> bool:
    """Whether the file has a row for each image and label. If not, its column of labels holds the
    truth, or each image's likeliest label."""
    names, first = table.column("topic"), dict[str, object]()
    if all(name == names[0] for name in names):
        return True
    return any(first.setdefault(id_, name) != name for id_, name in zip(ids, names, strict=True))


def read_long(job: Job, table: Table, ids: list[str]) -> Grid:
    names, name_at = numbered(table.ids("topic"))
    labels, label_at = numbered(list(map(label_namer(job.catalog, names), names)))
    if missing := unscored_topics(job.scope, labels):
        raise InputError(
            f"{table.sheet.location} has no row for {some(map(repr, missing))}. Its column "
            f"{table.heading('topic')!r} has {some(map(repr, names), 10)}. Give each image a row "
            "for every label, spelt as in the catalog." + spaces_hint(missing, names)
        )
    distinct, rows = numbered(ids)
    columns, given = label_at[name_at], as_scores(table.column("probability"))
    firsts = first_rows(table, ids, rows * len(labels) + columns, given[:, None])
    topics = set(job.scope.topics)
    is_topic = np.array([label in topics for label in labels])
    named, others = ([n for n in labels if (n in topics) == wanted] for wanted in (True, False))
    own = firsts[is_topic[columns[firsts]]]
    sources = np.full((len(distinct), len(named)), -1)
    sources[rows[own], is_topic.cumsum()[columns[own]] - 1] = own

    def lacks(row: int, column: int) -> str:
        if sources[row, column] >= 0:
            return no_number(table, sources[row, column], table.positions["probability"])
        message = (
            f"{table.sheet.location}, row {table.row_numbers[ids.index(distinct[row])]}: "
            f"{distinct[row]!r} has no row for {named[column]!r}. Give each image a row for "
            "every label, not only for the likeliest."
        )
        return f"{message} These are no labels: {some(map(repr, others))}." if others else message

    scores = np.where(sources >= 0, given[sources], np.nan)
    rest = firsts[~is_topic[columns[firsts]] & np.isfinite(given[firsts])]
    rest = rest[np.argsort(columns[rest], kind="stable")]
    found, starts = np.unique(columns[rest], return_index=True)
    candidates = {
        int(at): Candidate(labels[at], rows[each], given[each], is_named_alike=True)
        for at, each in zip(found, np.split(rest, starts)[1:], strict=True)
    }
    classes = classes_among(job, scores, candidates)
    rest = rest[np.isin(columns[rest], classes)]
    scores = np.hstack([scores, _side_by_side(table, distinct, rows[rest], given[rest])])
    used = [labels[at] for at in classes]
    notes = unmatched_note(job, sorted(set(others).difference(used)), "class")
    return Grid(distinct, named + used, scores, lacks, [table.heading("probability") or ""], notes)


def _side_by_side(table: Table, ids: list[str], rows: NDArray[np.int64], given: Scores) -> Scores:
    """Each image's `given` scores, and then NaN. A column for each class would not do, since a file
    may list only an image's likeliest few of very many."""
    counts, order = np.bincount(rows, minlength=len(ids)), np.argsort(rows, kind="stable")
    if counts.max() * len(ids) > max(_MOST_CELLS, 10 * len(rows)):
        raise InputError(
            f"{table.sheet.location} has {counts.max():,} classes that are no label for "
            f"{ids[counts.argmax()]!r}, and far fewer for most images. Give each image a row for "
            "the same classes."
        )
    scores = np.full((len(ids), counts.max()), np.nan)
    scores[np.arange(counts.max()) < counts[:, None]] = given[order]
    return scores
