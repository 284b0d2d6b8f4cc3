"""A row for each image, and one column that names no label: of numbers, or of vectors."""

from itertools import chain

from gaplens.base.errors import InputError, counted
from gaplens.data.columns import Table
from gaplens.data.files import as_text
from gaplens.data.label_finder import label_finder
from gaplens.data.names import list_parts
from gaplens.models.job import Job
from gaplens.models.probabilities.cells import Grid, as_scores, first_rows, no_number, numbered
from gaplens.models.shared.topic_scores import is_one_enough, lone_label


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
    distinct, keys = numbered(ids)
    firsts = first_rows(table, ids, keys, scores)
    return Grid(
        distinct,
        labels,
        scores[firsts],
        lambda row, _: no_number(table, firsts[row], table.positions["probability"]),
        [heading],
        [
            f"Each list of {job.name} was read in the catalog's order of classes, from "
            f"{labels[0]!r}."
        ],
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
