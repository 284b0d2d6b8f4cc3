"""The tables in which dbt takes a model's results, other than from vectors. Any kind of model may
yield rows of any one of them."""

import json
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.parquet as pq

from gaplens.base.files import write_table
from gaplens.model import WithRows
from gaplens.plan import AuditPlan


@dataclass(eq=False)
class ResultTable:
    name: str  # of the dbt source, and of the asset
    description: str
    columns: dict[str, pa.DataType]  # after model and image_id
    covers_unlabelled: bool = False  # an image without a label still competes for places by score


SCORES = ResultTable(
    "imported_scores",
    "The scores of models that were given as one score per image.",
    {"score": pa.float64()},
    covers_unlabelled=True,
)
PREDICTIONS = ResultTable(
    "imported_predictions",
    "The labels of models that were given as one prediction per image.",
    {"predicted": pa.string()},
)
PROBABILITIES = ResultTable(
    "probabilities",
    "Each topic's probability, or other score, from the models that give no vectors.",
    {"topic": pa.string(), "score": pa.float64(), "is_probability": pa.bool_()},
)
OUTCOMES = ResultTable(
    "imported_outcomes",
    "The values of the user's own metrics, one row per model, image and metric.",
    {
        "metric": pa.string(),
        "value": pa.float64(),
        "is_lower_better": pa.bool_(),
        "position": pa.int64(),
    },
)
ANSWERS = ResultTable(
    "answers",
    "Each answer to a multiple-choice question, or the category and reason of its lack.",
    dict.fromkeys(["answer", "predicted", "category", "reason"], pa.string())
    | {"probabilities": pa.list_(pa.struct({"topic": pa.string(), "probability": pa.float64()}))},
)
RESULT_TABLES = [SCORES, PREDICTIONS, PROBABILITIES, OUTCOMES, ANSWERS]


def models_yielding(audit: AuditPlan, table: ResultTable) -> dict[str, WithRows]:
    return {name: m for name, m in audit.models(WithRows).items() if m.yields is table}


def write_results(audit: AuditPlan, table: ResultTable) -> None:
    """All models that yield the table in one file, with the notes from reading them."""
    schema = pa.schema({"image_id": pa.string(), **table.columns})
    parts, notes = [_of_model("", schema.empty_table())], []
    for name, model in models_yielding(audit, table).items():
        rows, remarks = model.read(audit, name)
        if isinstance(rows, list):
            rows = pa.Table.from_pylist(rows, schema)
        parts.append(_of_model(name, rows.select(schema.names).cast(schema)))
        notes += remarks
    results = pa.concat_tables(parts).replace_schema_metadata({"notes": json.dumps(notes)})
    write_table(audit.home.source(table.name), results)


def _of_model(name: str, rows: pa.Table) -> pa.Table:
    return rows.add_column(0, "model", pa.repeat(name, len(rows)))


def result_notes(audit: AuditPlan) -> list[str]:
    schemas = (pq.read_schema(audit.home.source(table.name)) for table in RESULT_TABLES)
    return [note for schema in schemas for note in json.loads(schema.metadata[b"notes"])]
