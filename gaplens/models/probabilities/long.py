"""A row for each image and label."""

import numpy as np

from gaplens.base.errors import InputError, some
from gaplens.data.columns import Table
from gaplens.models.job import Job
from gaplens.models.probabilities.cells import (
    Grid,
    as_scores,
    first_rows,
    no_number,
    numbered,
    spaces_hint,
    unscored_topics,
)
from gaplens.models.probabilities.headings import label_namer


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
    # Classes that are no topic share one column, since a wrong file may have millions.
    topics = set(job.scope.topics)
    is_topic = np.array([label in topics for label in labels])
    labels = sorted(labels, key=lambda label: label not in topics)
    others = labels[is_topic.sum() :]
    places = np.where(is_topic, is_topic.cumsum() - 1, is_topic.sum())
    sources = np.full((len(distinct), is_topic.sum() + 1), -1)
    sources[rows[firsts], places[columns[firsts]]] = firsts

    def lacks(row: int, column: int) -> str:
        if sources[row, column] >= 0:
            return no_number(table, sources[row, column], table.positions["probability"])
        message = (
            f"{table.sheet.location}, row {table.row_numbers[ids.index(distinct[row])]}: "
            f"{distinct[row]!r} has no row for {labels[column]!r}. Give each image a row for "
            "every label, not only for the likeliest."
        )
        return f"{message} These are no labels: {some(map(repr, others))}." if others else message

    scores = np.where(sources >= 0, given[sources], np.nan)
    # That column has their joint logit, which only a softmax reads.
    rest = firsts[~is_topic[columns[firsts]] & np.isfinite(given[firsts])]
    scores[:, -1] = -np.inf
    np.logaddexp.at(scores[:, -1], rows[rest], given[rest])
    return Grid(distinct, labels, scores, lacks, [table.heading("probability") or ""], [])
