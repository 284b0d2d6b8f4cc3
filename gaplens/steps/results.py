"""The tables in which dbt takes a model's results, other than from vectors. Any kind of model may
yield rows of any one of them."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from gaplens.base.files import replacing
from gaplens.models.model import Rows, WithRows
from gaplens.steps.plan import AuditPlan


@dataclass(eq=False)
class ResultTable:
    name: str  # of the dbt source, and of the asset
    description: str
    columns: dict[str, pa.DataType]  # after model and image_id


SCORES = ResultTable(
    "imported_scores",
    "The scores of models that were given as one score per image.",
    {"score": pa.float64()},
)
PREDICTIONS = ResultTable(
    "imported_predictions",
    "The labels of models that were given as one prediction per image.",
    {"predicted": pa.string(), "is_among_topics": pa.bool_(), "is_among_classes": pa.bool_()},
)
PROBABILITIES = ResultTable(
    "probabilities",
    "Each topic's probability, or other score, from the models that give no vectors.",
    {"topic": pa.string(), "score": pa.float64(), "is_probability": pa.bool_()},
)
CLASS_RANKS = ResultTable(
    "class_ranks",
    "Each image's best label among all classes, for the models that have others than the topics.",
    dict.fromkeys(["label_rank", "tied_classes", "tied_labels", "classes"], pa.int64()),
)
OUTCOMES = ResultTable(
    "imported_outcomes",
    "The values of the user's own metrics, one row per model, image and metric.",
    {
        "metric": pa.string(),
        "value": pa.float64(),
        "direction": pa.string(),
        "position": pa.int64(),
    },
)
ANSWERS = ResultTable(
    "answers",
    "Each answer to a multiple-choice question, or the category and reason of its lack.",
    dict.fromkeys(["answer", "predicted", "category", "reason"], pa.string())
    | {"probabilities": pa.list_(pa.struct({"topic": pa.string(), "probability": pa.float64()}))},
)
MATCHES = ResultTable(
    "matches",
    "The detection that each detector has for each annotation, by COCO's rules.",
    dict.fromkeys(["iou", "score", "recall"], pa.float64()),
)
DETECTIONS = ResultTable(
    "ranked_detections",
    "Each detector's detections by score, and whether each has a match.",
    {
        "topic": pa.string(),
        "score": pa.float64(),
        "place": pa.int64(),
        "is_hit": pa.list_(pa.bool_()),
    },
)
RESULT_TABLES = [
    SCORES,
    PREDICTIONS,
    PROBABILITIES,
    CLASS_RANKS,
    OUTCOMES,
    ANSWERS,
    MATCHES,
    DETECTIONS,
]
Results = dict[ResultTable, Rows]


def models_yielding(audit: AuditPlan, table: ResultTable) -> dict[str, WithRows]:
    return {name: m for name, m in audit.models(WithRows).items() if table in m.tables}


def write_results(audit: AuditPlan, table: ResultTable) -> None:
    """All models that yield the table in one file, with the notes from reading them."""
    found = {name: _take(audit, name, table) for name in models_yielding(audit, table)}
    notes = [note for _, remarks in found.values() for note in remarks]
    columns = pa.schema({"image_id": pa.string(), **table.columns})
    schema = columns.insert(0, pa.field("model", pa.string()))
    schema = schema.with_metadata({"notes": json.dumps(notes)})
    with (
        replacing(audit.home.source(table.name)) as scratch,
        pq.ParquetWriter(scratch, schema) as writer,
    ):
        for name, (rows, _) in found.items():
            if isinstance(rows, list):
                rows = pa.Table.from_pylist(rows, columns)
            for part in [rows] if isinstance(rows, pa.Table) else rows:
                named = part.select(columns.names).add_column(
                    0, "model", pa.repeat(name, len(part))
                )
                writer.write_table(named.cast(schema))


def _take(audit: AuditPlan, name: str, table: ResultTable) -> Rows:
    """A model is read once for all its tables, and each table's step takes its own rows."""
    waiting: Results = audit.once(("results", name), dict)
    if table not in waiting:
        model = audit.models(WithRows)[name]
        waiting.update(dict.fromkeys(model.tables, ([], [])) | model.read_all(audit, name))
    return waiting.pop(table)


def result_ids(audit: AuditPlan, name: str) -> Iterator[str]:
    """The images for which a model has a row, perhaps more than once."""
    for table in audit.settings.models[name].tables:
        with pq.ParquetFile(audit.home.source(table.name)) as file:
            for rows in file.iter_batches(2**20, columns=["model", "image_id"]):
                yield from rows.filter(pc.field("model") == name)["image_id"].unique().to_pylist()


def result_notes(audit: AuditPlan) -> list[str]:
    schemas = (pq.read_schema(audit.home.source(table.name)) for table in RESULT_TABLES)
    return [note for schema in schemas for note in json.loads(schema.metadata[b"notes"])]
