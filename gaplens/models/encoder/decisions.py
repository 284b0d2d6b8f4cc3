"""Where the boundaries of an encoder's decisions lie, so that close calls can be encoded exactly.

SQL makes the decisions. This only measures how near each image is to changing one.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from embeddings.vectors.blocks import Matrix
from embeddings.vectors.close_calls import Mask, Numbers, distances_to_rivals
from gaplens.models.job import Job
from gaplens.models.shared.thresholds import threshold_rows

_TOP = 5  # an image is also judged by whether a label is among this many of the best topics


class AuditDecisions:
    """The scores have a row for each of `ids`, and a column for each prompt and evaluated topic."""

    def __init__(
        self,
        job: Job,
        ids: Sequence[str],
        prompts: Sequence[Mapping[str, Matrix]],
    ) -> None:
        topics, units = job.scope.topics, job.catalog.usable_units
        rows = pc.index_in(pa.array(ids, pa.string()), units["image_id"])
        columns = {topic: at for at, topic in enumerate(topics)}

        def mask(lists: list[Sequence[str]]) -> Mask:
            found = np.zeros((len(ids), len(topics)), bool)
            for row, names in enumerate(lists):
                found[row, [columns[topic] for topic in names if topic in columns]] = True
            return found

        self._prompts = [np.stack([vectors[topic] for topic in topics]) for vectors in prompts]
        self.topics = np.concatenate(self._prompts)
        self._are_exclusive = job.scope.are_labels_exclusive and len(topics) > 1
        self._labels = mask(units["topics"].take(rows).to_pylist())
        self._unknown = mask(units["unknown_topics"].take(rows).to_pylist())
        self._options = None
        if job.questions.are_asked:
            self._options = mask([job.questions.options.get(each, []) for each in ids])
        rows = threshold_rows(job)
        self._thresholds = [
            {columns[row["topic"]]: _as_set(job, prompt, row) for row in rows}
            for prompt in job.prompts.names
        ]

    def __bool__(self) -> bool:
        """Whether the audit turns these scores into any decision."""
        return self._are_exclusive or any(self._thresholds)

    def distances(self, scores: Matrix) -> Numbers:
        """How far each image is from the nearest boundary, under any prompt."""
        nearest = np.full(len(scores), np.inf)
        by_prompt = np.hsplit(scores, len(self._prompts))
        for of_prompt in zip(by_prompt, self._prompts, self._thresholds, strict=True):
            for each in self._to_each_boundary(*of_prompt):
                nearest = np.minimum(nearest, each)
        return nearest

    def _to_each_boundary(
        self, scores: Matrix, topics: Matrix, thresholds: Mapping[int, Mapping[str, Any]]
    ) -> Iterator[Numbers]:
        if self._are_exclusive:
            yield distances_to_rivals(scores, topics, None, np.ones_like(self._labels))
            if self._options is not None:
                yield distances_to_rivals(scores, topics, None, self._options)
            if len(topics) > _TOP:
                others = np.where(self._labels, -np.inf, scores)
                last = np.partition(others, -_TOP, axis=1)[:, -_TOP, None]
                yield distances_to_rivals(scores, topics, self._labels, others == last)
        for at, given in thresholds.items():
            is_known = ~self._unknown[:, at]
            cut = _cut(scores[is_known, at], self._labels[is_known, at], given)
            yield np.where(is_known, np.abs(scores[:, at] - cut), np.inf)


def _as_set(job: Job, prompt: str, given: Mapping[str, Any]) -> Mapping[str, Any]:
    """Under a condition, a target rate has already become a threshold."""
    threshold = job.clean_thresholds.get((prompt, given["topic"]))
    return given if threshold is None else {"threshold": threshold}


def _cut(scores: Numbers, is_positive: Mask, given: Mapping[str, Any]) -> float:
    """The given threshold. For a target rate it is the score of the last positive that must be
    selected, or of the first negative that must not be."""
    if "target" not in given:
        return float(given["threshold"])
    counts_positives = given["target_metric"] == "true_positive_rate"
    falling = np.sort(scores[is_positive == counts_positives])[::-1]
    wanted = round(given["target"] * len(falling), 9)
    at = max(0, math.ceil(wanted) - 1) if counts_positives else math.floor(wanted)
    return float(falling[at]) if at < len(falling) else -math.inf
