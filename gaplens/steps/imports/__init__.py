"""Results that were computed elsewhere. Each kind is one file and one line of IMPORTS."""

import json

import pyarrow as pa
import pyarrow.parquet as pq

from gaplens.base.files import write_table
from gaplens.plan import AuditPlan
from gaplens.steps.imports import outcomes, predictions, scores

# Each has SCHEMA, DESCRIPTION, and `read`, which gives one model's rows and notes.
IMPORTS = {"scores": scores, "predictions": predictions, "outcomes": outcomes}


def source_name(kind: str) -> str:
    return f"imported_{kind}"


def write_imported(audit: AuditPlan, kind: str) -> None:
    """All models of the kind in one file, with the notes from reading them."""
    reader, rows, notes = IMPORTS[kind], [], []
    for model in audit.models_of_kind(kind):
        found, remarks = reader.read(audit, model)
        rows += [row | {"model": model} for row in found]
        notes += remarks
    schema = reader.SCHEMA.insert(0, pa.field("model", pa.string()))
    table = pa.Table.from_pylist(rows, schema.with_metadata({"notes": json.dumps(notes)}))
    write_table(audit.home.source(source_name(kind)), table)


def import_notes(audit: AuditPlan) -> list[str]:
    schemas = (pq.read_schema(audit.home.source(source_name(kind))) for kind in IMPORTS)
    return [note for schema in schemas for note in json.loads(schema.metadata[b"notes"])]
