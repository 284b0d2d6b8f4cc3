"""The catalog and the settings, as the tables that dbt reads."""

from collections.abc import Mapping

import pyarrow as pa

from gaplens.data.paper import preferred_metric
from gaplens.models.job import Job
from gaplens.models.scope import Scope
from gaplens.models.shared.thresholds import threshold_table
from gaplens.steps.settings import Settings
from gaplens.tasks import TASKS, Task, task_named

_OF_TASKS = [table for name in TASKS for table in task_named(name).scoring.catalog_tables]
SOURCES = {
    "catalog": "One row per row of the catalog files.",
    "labels": "One row per image and topic.",
    "unknown_labels": "One row per image and topic of which the catalog cannot say yes or no.",
    "given_thresholds": "One row per model and topic with a threshold, or a rate that sets it.",
    "unnamed_topics": "One row per topic and model that has no class for it.",
    "given_replicates": "One row per recipe and model that is a run of it.",
    "settings": "The settings that SQL needs.",
    "questions": "One row per image, with the options of its multiple-choice question.",
    "axes": "One row per column that a group is made of, with its bins or order.",
    "attributes": "One row per catalog row and axis, with its text or number.",
    "dimension_parts": "One row per dimension and axis that it is made of.",
    **{table.name: table.description for table in _OF_TASKS},
}


def source_tables(
    settings: Settings, task: Task, scope: Scope, jobs: Mapping[str, Job]
) -> dict[str, pa.Table]:
    """All of `SOURCES` but the questions. The tables of other tasks are empty."""
    return {
        **{table.name: pa.schema(table.columns).empty_table() for table in _OF_TASKS},
        **scope.catalog.sources(),
        **model_tables(scope, jobs),
        "settings": _settings(settings, task, scope, jobs),
    }


def model_tables(scope: Scope, jobs: Mapping[str, Job]) -> dict[str, pa.Table]:
    """What SQL needs to know of the models' settings."""
    runs = [{"model": name, "run": run} for name, job in jobs.items() for run in job.model.runs]
    unnamed = [{"topic": t, "model": m} for t, models in scope.unnamed.items() for m in models]
    text = pa.string()
    return {
        "unnamed_topics": pa.Table.from_pylist(unnamed, pa.schema({"topic": text, "model": text})),
        "given_thresholds": threshold_table(jobs.values()),
        "given_replicates": pa.Table.from_pylist(runs, pa.schema({"model": text, "run": text})),
    }


def _settings(settings: Settings, task: Task, scope: Scope, jobs: Mapping[str, Job]) -> pa.Table:
    catalog, analysis = scope.catalog, settings.analysis
    texts = {
        "task": task.name,
        "ranking_metric": analysis.metric,
        "preferred_metric": preferred_metric(catalog, analysis.dimension),
        "ranking_dimension": analysis.dimension,
        "positive": scope.positive,
        "cluster_noun": catalog.cluster_noun,
        "unit_noun": task.unit_noun,
        "catalog_hash": catalog.content_hash,
        "weight_column": catalog.weight_column,
    }
    lists = {
        "listed_topics": scope.topics if scope.has_listed_topics else [],
        "extra_subjective_topics": scope.extra_subjective_topics,
        "reviewers": [name for name, job in jobs.items() if job.model.vector_step] or None,
        "task_metrics": task.metrics,
        "distorted_metrics": task.scoring.distorted_metrics(catalog),
    }
    return pa.table(
        {
            **{name: pa.array([value], pa.string()) for name, value in texts.items()},
            **{name: pa.array([value], pa.list_(pa.string())) for name, value in lists.items()},
            "min_clusters": [analysis.min_clusters],
            "tolerance": pa.array([analysis.tolerance], pa.float64()),
            "max_ratio": pa.array([analysis.max_ratio or task.max_ratio], pa.float64()),
            "score_threshold": [analysis.score_threshold],
            "false_discovery_rate": [analysis.false_discovery_rate],
            "topic_similarity_threshold": [analysis.topic_similarity_threshold],
            "do_clusters_span_countries": [not catalog.has_households],
            "drops_subjective_topics": [scope.drops_subjective_topics],
            "is_multi_label": [not scope.are_labels_exclusive],
            "has_det_curves": [bool(task.det_axes)],
            "wordings": pa.array([settings.metrics], pa.map_(pa.string(), pa.string())),
            "is_synthetic": [settings.dataset.synthetic],
            "is_sample": [catalog.is_sample],
        }
    )
