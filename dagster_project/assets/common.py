"""What all assets share: progress lines and metadata."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import dagster as dg
import pyarrow as pa
import pyarrow.parquet as pq

from gaplens.base.errors import InputError
from gaplens.base.files import write_table
from gaplens.steps.plan import AuditPlan
from gaplens.warehouse import SYNTHETIC
from gaplens.warehouse.dbt_project import Manifest
from gaplens.warehouse.exports import rounded

PREVIEW_ROWS = 8
AuditParam = dg.ResourceParam[AuditPlan]
Results = Iterator[dg.MaterializeResult[Any]]
Keys = Sequence[str | dg.AssetKey]
# Op tags. A step that can refuse its input runs early, before the hours of encoding.
EARLY = {"dagster/priority": 1}
LATE = {"dagster/priority": -1}  # for a step that may wait for another process


class Refusal(dg.Failure, InputError):
    """Bad input, in the form that Dagster shows by its message alone."""


@contextmanager
def input_errors_shown() -> Iterator[None]:
    """Has Dagster show an InputError by its message, without a stack trace."""
    try:
        yield
    except InputError as error:
        raise Refusal(str(error)) from None


def announce(context: dg.AssetExecutionContext, message: str) -> None:
    """Prints a progress line, and adds it to the run's log."""
    context.log.info(message)
    print(message, file=sys.stderr, flush=True)


def describe(audit: AuditPlan, rows: int, head: pa.Table) -> dict[str, Any]:
    """A row count and a preview. The preview is a table, not Markdown, so names stay text."""
    records = [
        dg.TableRecord({name: _brief(value) for name, value in row.items()})
        for row in head[:PREVIEW_ROWS].to_pylist()
    ]
    schema = dg.TableSchema([dg.TableColumn(each.name, str(each.type)) for each in head.schema])
    return note(audit) | {
        "dagster/row_count": rows,
        "dagster/column_schema": schema,
        "preview": dg.MetadataValue.table(records, schema),
    }


def note(audit: AuditPlan) -> dict[str, Any]:
    """Metadata that warns of the demo's synthetic data. It is empty for any other audit."""
    return {"note": SYNTHETIC} if audit.settings.dataset.synthetic else {}


def written(audit: AuditPlan, key: str | list[str], *paths: Path) -> dg.MaterializeResult[Any]:
    """The result of an asset that is stored in these Parquet files."""
    rows = sum(pq.read_metadata(path).num_rows for path in paths)
    with pq.ParquetFile(paths[0]) as file:
        head = pa.Table.from_batches(islice(file.iter_batches(PREVIEW_ROWS), 1), file.schema_arrow)
    return dg.MaterializeResult(asset_key=dg.AssetKey(key), metadata=describe(audit, rows, head))


def table_key(name: str) -> dg.AssetKey:
    """The key of a table that Python computes. dbt's model of it has the plain name."""
    return dg.AssetKey(["computed", name])


def table_specs(manifest: Manifest, group: str, names: str, deps: Keys) -> list[dg.AssetSpec]:
    """A spec for each of the space-separated table names, with its dbt source's description."""
    about = {source["name"]: source["description"] for source in manifest["sources"].values()}
    return [
        dg.AssetSpec(table_key(name), deps=deps, description=about[name], group_name=group)
        for name in names.split()
    ]


def save_tables(audit: AuditPlan, tables: Mapping[str, pa.Table]) -> Results:
    """Writes tables that dbt will read, and yields each one's result."""
    for name, table in tables.items():
        write_table(audit.home.table(name), table)
        yield dg.MaterializeResult(
            asset_key=table_key(name), metadata=describe(audit, len(table), table)
        )


def _brief(value: object) -> str | int | float | bool | None:
    if isinstance(value, list):
        return f"[{len(value)} values]"
    if isinstance(value, float):
        return rounded(value)
    return value if value is None or isinstance(value, str | int) else str(value)
