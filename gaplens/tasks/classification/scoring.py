"""The outputs that a classification audit can judge."""

from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa

from gaplens.models.job import Job
from gaplens.models.outputs import Answers, ClassScores, Labels, ScoredClasses
from gaplens.tasks.classification.labels import match_labels
from gaplens.tasks.classification.measurements import refuse_measurements
from gaplens.tasks.scoring import (
    FOR_LABEL_SCORES,
    Matcher,
    Results,
    Scoring,
    evaluated_classes,
    match_topic_scores,
    unchanged,
)
from gaplens.tasks.tables import ANSWERS, CLASS_RANKS, PREDICTIONS, PROBABILITIES


def match_predictions(job: Job, output: Labels) -> Results:
    refuse_measurements(job, output.by_image)
    return match_labels(job, output)


def match_class_scores(job: Job, output: ScoredClasses) -> Results:
    """If the model has other classes than the topics, this also ranks each label among them."""
    results, classes = match_topic_scores(job, output), output.scores.classes
    by_topic = evaluated_classes(job, output)
    singles = sorted(each[0] for each in by_topic.values() if len(each) == 1)
    are_the_topics = len(by_topic) == classes and singles == [*range(classes)]
    if classes > 1 and not are_the_topics:
        results[CLASS_RANKS] = _ranks(job, output.scores, by_topic), []
    return results


def _ranks(job: Job, scores: ClassScores, by_topic: Mapping[str, list[int]]) -> Iterator[pa.Table]:
    """Where each image's best label ranks among all of the model's classes."""
    labels = job.scope.labels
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


SCORING = Scoring(
    {
        **FOR_LABEL_SCORES,
        Labels: Matcher(match_predictions, [PREDICTIONS]),
        ScoredClasses: Matcher(match_class_scores, [PROBABILITIES, CLASS_RANKS]),
        Answers: unchanged(ANSWERS),
    }
)
