"""How a task turns a model's output into the rows that dbt reads."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from gaplens.data.catalog import Catalog
from gaplens.models.job import Job
from gaplens.models.outputs import (
    Cosines,
    ImageScores,
    MetricValues,
    Output,
    Rows,
    ScoredClasses,
    TopicScores,
)
from gaplens.models.shared.class_scores import topic_rows, topic_scores
from gaplens.models.shared.thresholds import Thresholded, require_probability_threshold
from gaplens.tasks.tables import OUTCOMES, PROBABILITIES, SCORES, Source

# For each table, its rows and notes for the user. Millions of rows come as a stream of tables.
Results = dict[Source, tuple[list[dict[str, Any]] | pa.Table | Iterator[pa.Table], list[str]]]


class Matcher(NamedTuple):
    match: Callable[[Job, Any], Results]  # takes one type of `Output`
    tables: Sequence[Source]  # those that it may return rows for


class Scoring(NamedTuple):
    matchers: Mapping[type[Output], Matcher]  # a model that gives none of these is refused
    catalog_tables: Sequence[Source] = ()  # what its catalog adds to `Catalog.sources`
    # Finds the metrics that this catalog would distort, which are then not judged by default.
    distorted_metrics: Callable[[Catalog], list[str]] = lambda catalog: []


def unchanged(table: Source) -> Matcher:
    """The matcher for an output that already has the rows of this table."""

    def match(job: Job, output: Rows) -> Results:
        return {table: (output.rows, output.notes)}

    return Matcher(match, [table])


# Every task takes metrics that the user has computed.
FOR_ANY_TASK: dict[type[Output], Matcher] = {MetricValues: unchanged(OUTCOMES)}


def evaluated_classes(job: Job, output: ScoredClasses) -> dict[str, list[int]]:
    """The classes that count as each evaluated topic."""
    return {topic: output.by_topic[topic] for topic in job.scope.topics if topic in output.by_topic}


def match_topic_scores(job: Job, output: ScoredClasses) -> Results:
    if output.scores.is_probability and isinstance(job.model, Thresholded):
        require_probability_threshold(job)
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
