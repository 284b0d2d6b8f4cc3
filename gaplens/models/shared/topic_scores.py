"""From a model's scores, an image to a row and a label to a column, to rows of PROBABILITIES."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gaplens.base.errors import InputError, counted, section_of, some
from gaplens.data.label_finder import label_finder
from gaplens.models.model import Rows
from gaplens.steps.plan import AuditPlan
from gaplens.steps.sources import evaluated_ids, evaluated_topics, positive_label

Scores = NDArray[np.float64]


def is_one_enough(audit: AuditPlan) -> bool:
    """Whether one number for each image says it all. SQL makes the second class's from it."""
    return len(evaluated_topics(audit)) <= (1 if audit.is_multi_label else 2)


def lone_label(audit: AuditPlan, source: str) -> str:
    """The label that a model's only number is for, where nothing names it."""
    topics = evaluated_topics(audit)
    if len(topics) == 1:
        return topics[0]
    if positive := positive_label(audit):
        return positive
    for no, yes in [("0", "1"), ("false", "true")]:
        if topics == [no, yes]:
            return yes
    raise InputError(
        f"{source} has one number for each image. Is it for {topics[0]!r} or {topics[1]!r}? Say "
        f'which under [dataset], as in `positive = "{topics[1]}"`.'
    )


def unscored_topics(audit: AuditPlan, labels: Collection[str]) -> list[str]:
    """Those that lack a score and need one. Beside a third class, two need not add up to 1."""
    topics = evaluated_topics(audit)
    if is_one_enough(audit) and len(labels) == 1 and set(labels) <= set(topics):
        return []
    return sorted(set(topics).difference(labels))


def probability_rows(
    audit: AuditPlan,
    name: str,
    ids: Sequence[str],
    labels: Sequence[str],
    scores: Scores,
    is_probability: bool | None = None,
    lacks: Callable[[int, int], str] | None = None,
) -> Rows:
    """`ids` are the catalog's, each once, and so are `labels`, save for the model's other classes.
    With `is_probability` None, the range of the scores decides. `lacks` words the error for a
    score that is not finite, given its row and column."""
    topics = set(evaluated_topics(audit))
    labels = list(map(label_finder(audit.catalog.topics, labels), labels))
    if twice := [label for label, n in Counter(labels).items() if n > 1 and label in topics]:
        raise InputError(f"{name} gives two probabilities of {twice[0]!r}. Give one.")
    if missing := unscored_topics(audit, labels):
        raise InputError(
            f"{name} gives no probability of {some(map(repr, missing))}, only of "
            f"{some(map(repr, labels), 10)}. Give one for each label, spelt as in the catalog."
        )
    kept = [at for at, label in enumerate(labels) if label in topics]
    scores, needed = scores[:, kept], evaluated_ids(audit)
    is_whole = np.isfinite(scores).all(axis=1)
    for row in map(int, np.flatnonzero(~is_whole)):
        if ids[row] in needed:
            column = kept[np.isfinite(scores[row]).argmin()]
            raise InputError(
                lacks(row, column)
                if lacks
                else f"{name} gives no finite number for {labels[column]!r} in {ids[row]!r}. "
                "Correct the model, or list the image in the `exclude` file."
            )
    scores = scores[is_whole]
    is_probability, notes = are_probabilities(name, scores, is_probability)
    whole_ids = [ids[row] for row in np.flatnonzero(is_whole).tolist()]
    rows = topic_rows(whole_ids, [labels[at] for at in kept], scores, is_probability)
    others = [label for label in labels if label not in topics]
    return rows, notes + unmatched_note(audit, name, others, "class", "classes")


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


def unmatched_note(audit: AuditPlan, name: str, others: Sequence[str], *noun: str) -> list[str]:
    note = (
        f"{name} has {counted(len(others), *noun)} that the audit has no label for, and does not "
        f"use: {some(map(repr, others))}."
    )
    if not audit.is_multi_label:
        note += " So top1 chooses among the audit's labels only, which may be easier."
    return [note] * bool(others)


def are_probabilities(name: str, scores: Scores, stated: bool | None) -> tuple[bool, list[str]]:
    low, high = (scores.min(), scores.max()) if scores.size else (0.0, 0.5)
    is_in_range, span = bool(low >= 0 and high <= 1), f"from {low:.8g} to {high:.8g}"
    if stated and not is_in_range:
        raise InputError(
            f"The scores of {name} run {span}, so they are no probabilities. Correct them, or "
            f"remove `is_probability` under {section_of(name)}."
        )
    if stated is False or not is_in_range:
        return False, [
            f"{name} gives logits or other scores ({span}), not probabilities. It gets only the "
            "metrics that rank or use a threshold, and no calibration."
        ]
    note = (
        f"{name} gives only zeros and ones. Its rates at a threshold hold, but AUROC and average "
        "precision see one point of each curve, so they understate a model that has probabilities."
    )
    return True, [note] * bool(scores.size and np.isin(scores, [0, 1]).all())
