"""A model's scores for its own classes, and how they become each topic's probability.

The scores are read a block of images at a time, since there may be thousands of classes.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from embeddings.models import imagenet
from gaplens.base.errors import InputError
from gaplens.models.job import Job
from gaplens.models.shared.topic_scores import Scores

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


def activation_of(job: Job, classes: Sequence[str], stated: Activation | None) -> Activation:
    """The function that turns a model's logits into probabilities. It depends on how the model was
    trained. If labels can occur together, guessing is unsafe: a sigmoid on the logits of a model
    that was trained with a softmax says yes far too often."""
    if stated or len(classes) == 1:
        return stated or "sigmoid"
    if job.scope.are_labels_exclusive or imagenet.are_classes_of_1k(classes):
        return "softmax"
    raise InputError(
        f"{job.name} gives logits, and nothing says how they become probabilities. Under "
        f'{job.section}, set `activation = "sigmoid"` if it was trained to say yes or no to '
        'each class, or `activation = "softmax"` if it was trained to choose one.'
    )


def from_logits(
    blocks: Callable[[], Iterable[Block]], classes: int, activation: Activation
) -> ClassScores:
    return ClassScores(blocks, classes, activation, activation != "none", activation == "softmax")


def as_given(blocks: Callable[[], Iterable[Block]], classes: int) -> ClassScores:
    """Takes the scores as they are. Their range shows whether they are probabilities, and their
    sums whether the classes exclude each other."""
    is_probability = are_exclusive = True
    for _, scores in blocks():
        is_probability &= bool(((scores >= 0) & (scores <= 1)).all())
        are_exclusive &= bool((scores.sum(axis=1) <= 1 + _ROUNDING).all())
    return ClassScores(blocks, classes, "none", is_probability, is_probability and are_exclusive)


def topic_scores(scores: ClassScores, by_topic: Mapping[str, list[int]]) -> Iterator[Block]:
    """Yields a column for each topic. That is the sum of its classes' scores if the classes
    exclude each other, and else the highest of them."""
    # A topic that the model never gave is a column of zeros, after the last.
    members = [each or [scores.classes] for each in by_topic.values()]
    columns, starts = np.concatenate(members), np.cumsum([0, *map(len, members[:-1])])
    for ids, block in scores.activated():
        chosen = np.pad(block, [(0, 0), (0, 1)])[:, columns]
        if scores.are_exclusive:
            yield ids, np.add.reduceat(chosen, starts, axis=1).clip(max=1)
        else:
            yield ids, np.maximum.reduceat(chosen, starts, axis=1)
