"""Which of a file's numbers, beside those of the topics, are the scores of further classes. A file
may also hold a confidence, a loss, or the outputs of a second head."""

from collections.abc import Mapping, Sequence
from itertools import chain, product
from typing import Any, NamedTuple

import numpy as np

from gaplens.data.columns import CATALOG_NAMES, plain_name
from gaplens.models.job import Job
from gaplens.models.probabilities.cells import Scores
from gaplens.models.probabilities.headings import WORDS, readings, says_logit
from gaplens.models.shared.class_scores import ROUNDING

NO_CLASSES = {plain_name(n) for n in [*WORDS, *chain(*CATALOG_NAMES.values()), "y_true", "index"]}
# What is saved beside the scores, as in `loss` or `max_prob`.
_SUMMARIES = {
    *["max", "min", "mean", "sum", "top", "top1", "best", "true", "truth", "target", "correct"],
    *["class", "y", "conf", "entropy", "margin", "uncertainty", "loss", "threshold", "value"],
    *["time", "seconds", "latency", "weight"],
}


class Candidate(NamedTuple):
    name: str
    rows: Any  # those of the topics' scores that it has a number for, as an index
    scores: Scores  # finite
    is_named_alike: bool  # as the topics' scores are


def in_columns(
    headings: Sequence[str], own: Scores, others: Mapping[int, tuple[str, Scores]]
) -> dict[int, Candidate]:
    """A candidate for each of the `others` that holds numbers. Each has its heading and its cells.
    `headings` and `own` are those of the topics."""
    words = set.intersection(*({word for word, _ in readings(each) if word} for each in headings))
    are_whole, found = not (own[np.isfinite(own)] % 1).any(), {}
    for at, (heading, cells) in others.items():
        if (is_finite := np.isfinite(cells)).any():
            scores, worded = cells[is_finite], {word for word, _ in readings(heading) if word}
            # Without a word such as `prob`, whole numbers are more likely the truth or a count.
            is_bare = not (words or worded) and len(headings) > 1
            is_alike = bool(words & worded) or (is_bare and (are_whole or (scores % 1).any()))
            found[at] = Candidate(heading, is_finite, scores, bool(is_alike))
    return found


def classes_among(job: Job, own: Scores, candidates: Mapping[int, Candidate]) -> list[int]:
    """The keys of the candidates that are classes. `own` has a column for each topic.

    Where the scores are shares of one whole, the classes are those that complete it. Other scores
    are judged by their names and their size.
    """
    is_scored = np.isfinite(own).all(axis=1)
    if not (candidates and is_scored.any()):
        return []
    groups = (axis.group.column for axis in job.catalog.grouping.axes.values())
    no_classes = NO_CLASSES | _SUMMARIES | set(map(plain_name, filter(None, groups)))
    low, high = own[is_scored].min(), own[is_scored].max()
    alike = [key for key, each in candidates.items() if each.is_named_alike]
    likely = [
        key
        for key in alike
        if no_classes.isdisjoint(plain_name(name) for _, name in readings(candidates[key].name))
        and _is_on_scale(candidates[key], low, high)
    ]
    for whole, keys in product((1, 100) if low >= 0 else (), (likely, alike, candidates)):
        left = np.where(is_scored, whole - np.nansum(own, axis=1), np.nan)
        found = _completing(left, whole * ROUNDING, {key: candidates[key] for key in keys})
        if found is not None:
            return found
    return likely


def _completing(
    left: Scores, rounding: float, candidates: Mapping[int, Candidate]
) -> list[int] | None:
    """The candidates that fit into what the topics have `left` in each row, if they fill it."""
    fitting, rest = [], left.copy()
    for key, each in candidates.items():
        if each.scores.min() >= 0 and not (each.scores > left[each.rows] + rounding).any():
            fitting.append(key)
            rest[each.rows] -= each.scores
    return None if (np.abs(rest) > rounding).any() else fitting


def _is_on_scale(candidate: Candidate, low: float, high: float) -> bool:
    """Whether its scores could be of the same kind as some that run from `low` to `high`."""
    if says_logit(candidate.name):
        return True
    if low >= -1 and high <= 1:
        return bool(np.abs(candidate.scores).max() <= 1)
    return bool(candidate.scores.min() <= high)
