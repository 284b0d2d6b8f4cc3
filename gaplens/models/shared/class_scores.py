"""A model's scores for its own classes, and how they become each topic's probability."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa

from embeddings.models import imagenet
from gaplens.base.errors import InputError
from gaplens.models.job import Job
from gaplens.models.outputs import Activation, Block, ClassScores
from gaplens.models.scope import Scope

ROUNDING = 0.02  # by which probabilities that were saved with few digits may add up to over 1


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
        are_exclusive &= bool((scores.sum(axis=1) <= 1 + ROUNDING).all())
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


def topic_rows(
    ids: Sequence[str], topics: Sequence[str], scores: np.ndarray, is_probability: bool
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
