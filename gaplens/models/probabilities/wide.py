"""A row for each image, with a column for each label, or one column of numbers or of lists."""

from collections.abc import Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np

from gaplens.base.errors import InputError, counted, some
from gaplens.base.iterables import grouped
from gaplens.data.columns import Table
from gaplens.data.files import as_text
from gaplens.data.names import label_finder, list_parts
from gaplens.models.job import Job
from gaplens.models.probabilities.cells import (
    Grid,
    as_scores,
    grid_of_rows,
    is_one_enough,
    other_headings,
    spaces_hint,
    unmatched_note,
    unscored_topics,
)
from gaplens.models.probabilities.headings import WORDS, label_namer, readings
from gaplens.models.probabilities.other_classes import classes_among, in_columns
from gaplens.models.shared.class_scores import lone_label


class Family(NamedTuple):
    """The columns whose headings share a word, such as `prob`, or have none."""

    word: str
    columns: dict[str, list[int]]  # by label, the model's other classes too
    is_graded: bool  # has values besides 0, 1 and -1, so it cannot be the truth


def best_family(job: Job, table: Table, taken: Mapping[str, int]) -> Family | None:
    """The family that most likely holds the probabilities, among the columns that are not
    `taken`. Columns that have only a label's name and only zeros and ones are the last choice."""
    used = {table.positions["image_id"], *taken.values()}
    free = [
        (at, heading) for at, heading in enumerate(table.sheet.header) if heading and at not in used
    ]
    named = grouped((word, (name, at)) for at, heading in free for word, name in readings(heading))
    topics, ranked = set(job.scope.topics).difference(taken), []
    for word, pairs in named.items():
        label_of = label_namer(job.catalog, [name for name, _ in pairs])
        columns = grouped((label_of(n), at) for n, at in pairs if word or label_of(n) in topics)
        if matched := [columns[label][0] for label in columns if label in topics]:
            is_graded = any(_is_graded(table, at) for at in matched)
            rank = is_graded, is_graded or bool(word), len(matched)
            ranked.append((rank, -[*WORDS, ""].index(word), Family(word, columns, is_graded)))
    return max(ranked)[2] if ranked else None


def _is_graded(table: Table, at: int) -> bool:
    scores = as_scores(table.cells_at(at))
    return not np.isin(scores[np.isfinite(scores)], [-1, 0, 1]).all()


def family_columns(table: Table, family: Family) -> dict[str, int]:
    for label, places in family.columns.items():
        if len(set(places)) > 1:
            raise InputError(
                f"{table.sheet.location} has two columns for {label!r}: "
                f"{some(repr(table.sheet.header[at]) for at in places)}. Remove one."
            )
    return {label: places[0] for label, places in family.columns.items()}


def refuse_truth(job: Job, table: Table, columns: Mapping[str, int]) -> None:
    """Stops if columns of zeros and ones may be the truth, which would make the model perfect."""
    header, (label, at) = table.sheet.header, next(iter(columns.items()))
    for other, heading in enumerate(header):
        scores = as_scores(table.cells_at(other))
        if other != table.positions["image_id"] and (scores[np.isfinite(scores)] % 1).any():
            raise InputError(
                f"{table.sheet.location}: {header[at]!r} holds only zeros and ones, so it may be "
                f"the truth, beside probabilities such as {heading!r}. Name each label's column "
                f'under {job.section}: columns = {{ "{label}" = "yours" }}.'
            )


def read_wide(job: Job, table: Table, ids: list[str], columns: Mapping[str, int]) -> Grid:
    header = table.sheet.header
    if missing := unscored_topics(job.scope, columns):
        raise InputError(
            f"{table.sheet.location} has no column of probabilities for {some(map(repr, missing))}"
            f". Its columns are {some(map(repr, header), 20)}.\nAdd one for each label, all named "
            f"alike, such as prob_{missing[0]}. Or name it under {job.section}: columns = "
            f'{{ "{missing[0]}" = "yours" }}. For classes of its own, give a `label_map`.'
            + spaces_hint(missing, header)
        )
    topics = set(job.scope.topics)
    labels = [label for label in columns if label in topics]
    places = [columns[label] for label in labels]
    headings = [header[at] for at in places]
    own = np.column_stack([as_scores(table.cells_at(at)) for at in places])
    rest = other_headings(table, places)
    label_of = label_namer(job.catalog, [n for heading in rest for _, n in readings(heading)])
    rivals = [h for h in rest if any(label_of(n) in topics for _, n in readings(h))]
    unused = set(rest).difference(rivals)
    others = {at: (h, as_scores(table.cells_at(at))) for at, h in enumerate(header) if h in unused}
    # A lone score of two topics leaves nothing over for a third class.
    candidates = in_columns(headings, own, others) if len(labels) == len(topics) else {}
    classes = classes_among(job, own, candidates)
    scores = np.column_stack([own, *(others.pop(at)[1] for at in classes)])
    notes = unmatched_note(job, [heading for heading, _ in others.values()], "column")
    if rivals:
        notes.append(
            f"{job.name} was read from {some(map(repr, headings), 3)}, not from "
            f"{some(map(repr, rivals), 3)}."
        )
    labels += [header[at] for at in classes]
    return grid_of_rows(table, ids, labels, scores, places + classes, notes)._replace(
        headings=headings
    )


def holds_vectors(table: Table) -> bool:
    first = next(filter(None, map(as_text, table.column("probability"))), "")
    return first.startswith(("[", "(", "{", "array("))


def read_vectors(job: Job, table: Table, ids: list[str]) -> Grid:
    location, heading = table.sheet.location, table.heading("probability") or ""
    cells = table.column("probability")
    vectors = [cell if isinstance(cell, list) else list_parts(cell, None) or [] for cell in cells]
    width = max(map(len, vectors))
    labels = _classes(job, f"{location}: the column {heading!r}", width)
    for row, cell, vector in zip(table.row_numbers, cells, vectors, strict=True):
        if len(vector) != len(labels) and as_text(cell):
            raise InputError(
                f"{location}, row {row}: {as_text(cell)[:40]!r} is not a whole list of "
                f"{len(labels):,} numbers. Give one for each of the catalog's classes."
            )
    whole = (vector if len(vector) == width else [None] * width for vector in vectors)
    scores = as_scores(list(chain.from_iterable(whole))).reshape(-1, width)
    note = (
        f"Each list of {job.name} was read in the catalog's order of classes, from {labels[0]!r}."
    )
    return grid_of_rows(
        table, ids, labels, scores, [table.positions["probability"]] * width, [note]
    )


def _classes(job: Job, source: str, width: int) -> list[str]:
    if width == 1 and is_one_enough(job.scope):
        return [lone_label(job.scope, source)]
    topics = job.catalog.topics
    classes = job.catalog.classes or list(map(label_finder(topics), range(width)))
    if not set(classes) >= set(topics):
        raise InputError(
            f"{source} has lists of {counted(width, 'number')}, but the catalog does not number "
            "its classes to match, from 0. Give each label a column of its own, named for it."
        )
    return classes


def column_of_one_label(job: Job, table: Table) -> dict[str, int]:
    heading = table.heading("probability")
    source = f"{table.sheet.location}: the column {heading!r}"
    label, scores = lone_label(job.scope, source), as_scores(table.column("probability"))
    if len(scores) >= 10 and ((scores >= 0.5) & (scores <= 1)).all():
        raise InputError(
            f"{source} is never under 0.5, so it may be the confidence in whichever label was "
            f"predicted. Write the probability of {label!r}. If that is what it is, say so under "
            f'{job.section}: columns = {{ "{label}" = "{heading}" }}.'
        )
    return {label: table.positions["probability"]}
