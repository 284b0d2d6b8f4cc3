"""Checking a matrix of scores, with a row for each image and a column for each label."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gaplens.base.errors import InputError, counted, some
from gaplens.data.names import label_finder
from gaplens.models.job import Job
from gaplens.models.scope import Scope

Scores = NDArray[np.float64]


def is_one_enough(scope: Scope) -> bool:
    """Whether one number for each image is enough to score every topic."""
    return len(scope.topics) <= scope.topics_per_score


def lone_label(scope: Scope, source: str) -> str:
    """The label that a model's only output is the score of, when no heading names it."""
    topics = scope.topics
    if len(topics) == 1:
        return topics[0]
    if positive := scope.positive:
        return positive
    for no, yes in [("0", "1"), ("false", "true")]:
        if topics == [no, yes]:
            return yes
    raise InputError(
        f"{source} has one number for each image. Is it for {topics[0]!r} or {topics[1]!r}? Say "
        f'which under [dataset], as in `positive = "{topics[1]}"`.'
    )


def unscored_topics(scope: Scope, labels: Collection[str]) -> list[str]:
    """The topics that need a score but are not among `labels`. One score serves two topics only
    if the model has no third class, since otherwise the two need not add up to 1."""
    topics = scope.topics
    if is_one_enough(scope) and len(labels) == 1 and set(labels) <= set(topics):
        return []
    return sorted(set(topics).difference(labels))


def probability_rows(
    job: Job,
    ids: Sequence[str],
    labels: Sequence[str],
    scores: Scores,
    is_probability: bool | None = None,
    lacks: Callable[[int, int], str] | None = None,
) -> tuple[pa.Table, list[str]]:
    """Checks the matrix, and returns a row for each image and topic, with notes.

    `ids` are distinct ids of the catalog. `labels` may include classes that the audit lacks. If
    `is_probability` is None, the range of the scores decides. `lacks` takes the row and column of
    a score that is not finite, and returns the error message.
    """
    topics = set(job.scope.topics)
    labels = list(map(label_finder(job.catalog.topics, labels), labels))
    if twice := [label for label, n in Counter(labels).items() if n > 1 and label in topics]:
        raise InputError(f"{job.name} gives two probabilities of {twice[0]!r}. Give one.")
    if missing := unscored_topics(job.scope, labels):
        raise InputError(
            f"{job.name} gives no probability of {some(map(repr, missing))}, only of "
            f"{some(map(repr, labels), 10)}. Give one for each label, spelt as in the catalog."
        )
    kept = [at for at, label in enumerate(labels) if label in topics]
    scores, needed = scores[:, kept], job.scope.ids
    is_whole = np.isfinite(scores).all(axis=1)
    for row in map(int, np.flatnonzero(~is_whole)):
        if ids[row] in needed:
            column = kept[np.isfinite(scores[row]).argmin()]
            raise InputError(
                lacks(row, column)
                if lacks
                else f"{job.name} gives no finite number for {labels[column]!r} in {ids[row]!r}. "
                "Correct the model, or list the image in the `exclude` file."
            )
    scores = scores[is_whole]
    is_probability, notes = are_probabilities(job, scores, is_probability)
    whole_ids = [ids[row] for row in np.flatnonzero(is_whole).tolist()]
    rows = topic_rows(whole_ids, [labels[at] for at in kept], scores, is_probability)
    others = [label for label in labels if label not in topics]
    return rows, notes + unmatched_note(job, others, "class", "classes")


def topic_rows(
    ids: Sequence[str], topics: Sequence[str], scores: Scores, is_probability: bool
) -> pa.Table:
    rows, columns = np.indices(scores.shape).reshape(2, -1)
    return pa.table(
        {
            "image_id": pa.array(ids, pa.string()).take(rows),
            "topic": pa.array(topics, pa.string()).take(columns),
            "score": scores.ravel(),
            "is_probability": pa.repeat(is_probability, scores.size),
        }
    )


def unmatched_note(job: Job, others: Sequence[str], *noun: str) -> list[str]:
    """A note on the model's classes or columns that are no label of the audit, if it has any."""
    if not others:
        return []
    note = (
        f"{job.name} has {counted(len(others), *noun)} that the audit has no label for, and does "
        f"not use: {some(map(repr, others))}."
    )
    if job.scope.are_labels_exclusive:
        note += " So top1 chooses among the audit's labels only, which may be easier."
    return [note]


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
