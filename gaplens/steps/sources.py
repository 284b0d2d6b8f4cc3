"""The catalog and the settings, written for dbt."""

import pyarrow as pa

from gaplens.base.errors import InputError, some, suggest
from gaplens.base.files import write_table
from gaplens.data.label_finder import label_finder
from gaplens.data.names import clean_topic
from gaplens.data.paper import preferred_metric
from gaplens.models.shared.thresholds import threshold_table
from gaplens.steps.own_files import make_way
from gaplens.steps.plan import AuditPlan
from gaplens.tasks.detection.annotated import distorted_metrics
from gaplens.warehouse.dbt_project import read_seed

SOURCES = {
    "catalog": "One row per row of the catalog files.",
    "labels": "One row per image and topic.",
    "unknown_labels": "One row per image and topic of which the catalog cannot say yes or no.",
    "given_thresholds": "One row per model and topic with a threshold, or a rate that sets it.",
    "unnamed_topics": "One row per topic and model that has no class for it.",
    "given_replicates": "One row per recipe and model that is a run of it.",
    "annotations": "One row per annotation of a COCO file, with its box.",
    "annotated_photos": "One row per photo of a COCO file.",
    "settings": "The settings that SQL needs.",
    "questions": "One row per image, with the options of its multiple-choice question.",
    "axes": "One row per column that a group is made of, with its bins or order.",
    "attributes": "One row per catalog row and axis, with its text or number.",
    "dimension_parts": "One row per dimension and axis that it is made of.",
}


def write_sources(audit: AuditPlan) -> None:
    home, catalog = audit.home, audit.catalog
    for name, table in (catalog.sources() | model_tables(audit)).items():
        write_table(home.source(name), table)
    write_table(home.source("settings"), _settings(audit))


def model_tables(audit: AuditPlan) -> dict[str, pa.Table]:
    """What SQL needs of the models' settings."""
    models = audit.settings.models.items()
    runs = [{"model": name, "run": run} for name, model in models for run in model.runs]
    schema = pa.schema({"model": pa.string(), "run": pa.string()})
    unnamed = [{"topic": t, "model": m} for t, each in unnamed_topics(audit).items() for m in each]
    return {
        "unnamed_topics": pa.Table.from_pylist(
            unnamed, pa.schema({"topic": pa.string(), "model": pa.string()})
        ),
        "given_thresholds": threshold_table(audit, evaluated_topics(audit)),
        "given_replicates": pa.Table.from_pylist(runs, schema),
    }


def remove_dropped_models(audit: AuditPlan) -> list[str]:
    """Deletes the files of models that the settings lack, save those that the settings name."""
    models = audit.settings.models
    dropped = [
        folder for folder in audit.home.parquet.glob("models/*") if folder.name not in models
    ]
    for folder in dropped:
        make_way(audit, folder)
    return [folder.name for folder in dropped]


def _settings(audit: AuditPlan) -> pa.Table:
    catalog, dataset, analysis = audit.catalog, audit.settings.dataset, audit.settings.analysis
    listed = evaluated_topics(audit) if catalog.task or audit.is_multi_label else []
    names = {
        "ranking_metric": analysis.metric,
        "preferred_metric": preferred_metric(catalog, analysis.dimension),
        "ranking_dimension": analysis.dimension,
        "positive": positive_label(audit),
        "cluster_noun": catalog.cluster_noun,
        "unit_noun": audit.task.unit_noun,
        "catalog_hash": catalog.content_hash,
    }
    return pa.table(
        {
            **{name: pa.array([value], pa.string()) for name, value in names.items()},
            "min_clusters": [analysis.min_clusters],
            "tolerance": pa.array([analysis.tolerance], pa.float64()),
            "score_threshold": [analysis.score_threshold],
            "false_discovery_rate": [analysis.false_discovery_rate],
            "topic_similarity_threshold": [analysis.topic_similarity_threshold],
            "do_clusters_span_countries": [not catalog.has_households],
            "drops_subjective_topics": [_drops_subjective(audit)],
            "listed_topics": pa.array([listed], pa.list_(pa.string())),
            "extra_subjective_topics": pa.array([_extra_subjective(audit)], pa.list_(pa.string())),
            "reviewers": pa.array([audit.models_with_image_vectors or None], pa.list_(pa.string())),
            "task_metrics": pa.array([audit.task.metrics], pa.list_(pa.string())),
            "distorted_metrics": pa.array([distorted_metrics(catalog)], pa.list_(pa.string())),
            "max_ratio": pa.array([analysis.max_ratio or audit.task.max_ratio], pa.float64()),
            "is_multi_label": [audit.is_multi_label],
            "wordings": pa.array([audit.settings.metrics], pa.map_(pa.string(), pa.string())),
            "is_synthetic": [dataset.synthetic],
            "is_sample": [catalog.is_sample],
        }
    )


def evaluated_topics(audit: AuditPlan) -> list[str]:
    """The topics that dbt will keep, for checking input before it runs."""
    unnamed = unnamed_topics(audit)
    return [topic for topic in objective_topics(audit) if topic not in unnamed]


def unnamed_topics(audit: AuditPlan) -> dict[str, list[str]]:
    """Those that are left out for all models, each with the models that have no class for it."""

    def find() -> dict[str, list[str]]:
        topics, found = objective_topics(audit), dict[str, list[str]]()
        for name, model in audit.settings.models.items():
            if (named := model.named_topics(audit, name)) is not None:
                for topic in sorted(set(topics).difference(named)):
                    found.setdefault(topic, []).append(name)
        if topics and len(found) == len(topics):
            models = sorted({name for each in found.values() for name in each})
            raise InputError(
                f"No topic is left, since each lacks a class in {' or '.join(models)}. The "
                f"catalog's topics are {some(map(repr, topics))}. Correct `label_map`, or audit "
                "these models apart."
            )
        return found

    return audit.once("unnamed topics", find)


def objective_topics(audit: AuditPlan) -> list[str]:
    subjective = set(_extra_subjective(audit))
    if _drops_subjective(audit):
        subjective.update(row["topic"] for row in read_seed("subjective_topics"))
    return [topic for topic in audit.catalog.topics if topic not in subjective]


def evaluated_ids(audit: AuditPlan) -> frozenset[str]:
    """The images that dbt will keep, unless their photos cannot be read."""

    def find() -> frozenset[str]:
        topics, keeps_all = set(evaluated_topics(audit)), audit.is_multi_label
        usable = audit.catalog.usable
        return frozenset(e.image_id for e in usable if keeps_all or not topics.isdisjoint(e.topics))

    return audit.once("evaluated ids", find)


def _drops_subjective(audit: AuditPlan) -> bool:
    """Whether the paper's subjective topics are left out. They are Dollar Street's labels, and a
    dataset that lists its classes means them all."""
    dataset = audit.settings.dataset
    is_set = "subjective_topics" in dataset.model_fields_set
    if is_set and isinstance(dataset.subjective_topics, bool):
        return dataset.subjective_topics
    lists_classes = audit.catalog.task or audit.is_multi_label
    return audit.catalog.is_like_dollar_street and (is_set or not lists_classes)


def positive_label(audit: AuditPlan) -> str | None:
    if (typed := audit.settings.dataset.positive) is None:
        return None
    topics = evaluated_topics(audit)
    if (label := label_finder(topics)(typed)) not in topics:
        raise InputError(
            f"[dataset] positive: no image has the label {typed!r}. {suggest(label, topics)}"
        )
    return label


def _extra_subjective(audit: AuditPlan) -> list[str]:
    extra = audit.settings.dataset.subjective_topics
    return [clean_topic(topic) for topic in extra] if isinstance(extra, list) else []
