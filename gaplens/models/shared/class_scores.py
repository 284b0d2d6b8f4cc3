"""From a score for each of a model's classes to each topic's probability, and to the rank of each
image's label among all the classes. It works a block of images at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
from scipy import special

from embeddings.models import imagenet
from gaplens.base.errors import InputError, section_of
from gaplens.models.shared.label_maps import ClassMap
from gaplens.models.shared.topic_scores import Scores, topic_rows
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import CLASS_RANKS, PROBABILITIES, Results
from gaplens.steps.sources import evaluated_topics

Block = tuple[Sequence[str], Scores]  # image ids, and a row for each
Activation = Literal["softmax", "sigmoid", "none"]
_CELLS_AT_ONCE = 1_000_000
_ROUNDING = 0.02  # by which probabilities that were saved with few digits may add up to over 1


class ClassScores(NamedTuple):
    blocks: Callable[[], Iterable[Block]]  # called once for each pass
    classes: int
    activation: Activation = "none"
    is_probability: bool = True  # once activated
    are_exclusive: bool = True  # so the probabilities of several classes add up

    def activated(self) -> Iterator[Block]:
        step = max(1, _CELLS_AT_ONCE // self.classes)
        for ids, block in self.blocks():
            for start in range(0, len(ids), step):
                scores = block[start : start + step].astype(np.float64)
                if self.activation == "softmax":
                    scores = special.softmax(scores, axis=1)
                elif self.activation == "sigmoid":
                    scores = special.expit(scores)
                yield ids[start : start + step], scores


def activation_of(
    audit: AuditPlan, name: str, classes: Sequence[str], stated: Activation | None
) -> Activation:
    """What turns a model's logits into probabilities. That depends on how it was trained, which a
    multi-label audit does not tell: a sigmoid on a softmax model's logits says yes to too much."""
    if stated or len(classes) == 1:
        return stated or "sigmoid"
    if not audit.is_multi_label or imagenet.are_classes_of_1k(classes):
        return "softmax"
    raise InputError(
        f"{name} gives logits, and nothing says how they become probabilities. Under "
        f'{section_of(name)}, set `activation = "sigmoid"` if it was trained to say yes or no to '
        'each class, or `activation = "softmax"` if it was trained to choose one.'
    )


def from_logits(
    blocks: Callable[[], Iterable[Block]], classes: int, activation: Activation
) -> ClassScores:
    return ClassScores(blocks, classes, activation, activation != "none", activation == "softmax")


def as_given(blocks: Callable[[], Iterable[Block]], classes: int) -> ClassScores:
    """Their range says whether they are probabilities, and their sums whether of one choice."""
    is_probability = are_exclusive = True
    for _, scores in blocks():
        is_probability &= bool(((scores >= 0) & (scores <= 1)).all())
        are_exclusive &= bool((scores.sum(axis=1) <= 1 + _ROUNDING).all())
    return ClassScores(blocks, classes, "none", is_probability, is_probability and are_exclusive)


def class_results(audit: AuditPlan, scores: ClassScores, mapped: ClassMap) -> Results:
    by_topic = {t: mapped.by_topic[t] for t in evaluated_topics(audit) if t in mapped.by_topic}
    rows = (
        topic_rows(ids, list(by_topic), block, scores.is_probability)
        for ids, block in topic_scores(scores, by_topic)
    )
    # Where its classes are the topics, one to one, to choose among them is `top1` itself.
    singles = sorted(each[0] for each in by_topic.values() if len(each) == 1)
    is_closed = len(by_topic) == scores.classes and singles == [*range(scores.classes)]
    is_open = not (is_closed or audit.is_multi_label or scores.classes == 1)
    ranks = _ranks(audit, scores, by_topic) if is_open else []
    return {PROBABILITIES: (rows, mapped.notes), CLASS_RANKS: (ranks, [])}


def topic_scores(scores: ClassScores, by_topic: Mapping[str, list[int]]) -> Iterator[Block]:
    """A column for each topic. Classes that can hold together do not add up: the best counts."""
    # A topic that the model never gave is a column of zeros, after the last.
    members = [each or [scores.classes] for each in by_topic.values()]
    columns, starts = np.concatenate(members), np.cumsum([0, *map(len, members[:-1])])
    for ids, block in scores.activated():
        chosen = np.pad(block, [(0, 0), (0, 1)])[:, columns]
        if scores.are_exclusive:
            yield ids, np.add.reduceat(chosen, starts, axis=1).clip(max=1)
        else:
            yield ids, np.maximum.reduceat(chosen, starts, axis=1)


def _ranks(
    audit: AuditPlan, scores: ClassScores, by_topic: Mapping[str, list[int]]
) -> Iterator[pa.Table]:
    labels = {entry.image_id: entry.topics for entry in audit.catalog.usable}
    for ids, block in scores.activated():
        is_right = np.zeros(block.shape, bool)
        for row, image_id in enumerate(ids):
            for topic in labels.get(image_id, []):
                is_right[row, by_topic.get(topic, [])] = True
        best = block.max(axis=1, where=is_right, initial=-np.inf, keepdims=True)
        is_tied = block == best
        yield pa.table(
            {
                "image_id": pa.array(ids, pa.string()),
                "label_rank": 1 + (block > best).sum(axis=1),
                "tied_classes": is_tied.sum(axis=1),
                "tied_labels": (is_tied & is_right).sum(axis=1),
                "classes": np.full(len(ids), scores.classes),
            }
        )
