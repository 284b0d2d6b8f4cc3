"""The matchers of the tasks in which a model scores each image against each label."""

from gaplens.models.job import Job
from gaplens.models.outputs import Cosines, ImageScores, Output, ScoredClasses, TopicScores
from gaplens.models.shared.class_scores import topic_scores
from gaplens.models.shared.topic_scores import topic_rows
from gaplens.tasks.scoring import FOR_ANY_TASK, Matcher, Results, unchanged
from gaplens.tasks.tables import PROBABILITIES, SCORES


def evaluated_classes(job: Job, output: ScoredClasses) -> dict[str, list[int]]:
    """The classes that count as each evaluated topic."""
    return {topic: output.by_topic[topic] for topic in job.scope.topics if topic in output.by_topic}


def match_topic_scores(job: Job, output: ScoredClasses) -> Results:
    by_topic = evaluated_classes(job, output)
    rows = (
        topic_rows(ids, list(by_topic), block, output.scores.is_probability)
        for ids, block in topic_scores(output.scores, by_topic)
    )
    return {PROBABILITIES: (rows, output.notes)}


FOR_LABEL_SCORES: dict[type[Output], Matcher] = FOR_ANY_TASK | {
    Cosines: Matcher(lambda job, output: {}, []),  # dbt reads these from parquet/scores
    ImageScores: unchanged(SCORES),
    TopicScores: unchanged(PROBABILITIES),
    ScoredClasses: Matcher(match_topic_scores, [PROBABILITIES]),
}
