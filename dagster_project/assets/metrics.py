"""The dbt project: its models are assets, and its data tests their checks."""

from collections.abc import Iterable, Iterator
from typing import Any

import dagster as dg
from dagster_dbt import dbt_assets

from dagster_project.assets.common import PREVIEW_ROWS, AuditParam, announce, describe, note
from dagster_project.assets.freshness import fingerprinted, forget
from dagster_project.assets.translator import Translator, asset_key
from gaplens.plan import AuditPlan
from gaplens.warehouse import Database, identifier, open_build
from gaplens.warehouse.dbt_project import Manifest, ancestors
from gaplens.warehouse.dbt_runs import raise_on_failure, run_dbt
from gaplens.warehouse.own.files import is_own
from gaplens.warehouse.own.mistakes import raise_on_own_failure

# Python computes these sources from dbt's tables, so dbt runs before it and again after.
_AFTER_PYTHON = "source:analysis+"
_BUILD = ["build", "--no-write-json", "--exclude-resource-type=unit_test"]
_UNIQUE_ID = "dagster_dbt/unique_id"
_BUILT = """
    select table_name, estimated_size, list((column_name, data_type) order by column_index)
    from duckdb_columns() left join duckdb_tables() using (table_name) group by all
"""


def metric_assets(manifest: Manifest) -> list[dg.AssetsDefinition]:
    translator = Translator(manifest)

    @dbt_assets(manifest=manifest, exclude=_AFTER_PYTHON, dagster_dbt_translator=translator)
    def dbt_build(context: dg.AssetExecutionContext, audit: AuditParam) -> Iterator[Any]:
        announce(context, "Metrics: dbt build")
        if context.selected_asset_keys == dbt_build.keys:
            # Starting afresh leaves nothing stale, or half written.
            forget(audit.home, [*dbt_build.keys, *dbt_build_analysis.keys])
            for file in audit.home.build_database.parent.glob("build.duckdb*"):
                if file.is_file():
                    file.unlink()
        yield from _build(context, audit, manifest, ["--exclude", _AFTER_PYTHON])

    @dbt_assets(manifest=manifest, select=_AFTER_PYTHON, dagster_dbt_translator=translator)
    def dbt_build_analysis(context: dg.AssetExecutionContext, audit: AuditParam) -> Iterator[Any]:
        yield from _build(context, audit, manifest, ["--select", _AFTER_PYTHON])

    return [dbt_build, dbt_build_analysis]


def _build(
    context: dg.AssetExecutionContext, audit: AuditPlan, manifest: Manifest, whole: list[str]
) -> Iterator[Any]:
    """`whole` selects all of the step's models and tests."""
    assets = context.assets_def
    models = {
        assets.specs_by_key[key].metadata[_UNIQUE_ID]: key for key in context.selected_asset_keys
    }
    checks = {
        spec.metadata[_UNIQUE_ID]: spec.key
        for spec in assets.check_specs
        if spec.key in context.selected_asset_check_keys
    }
    selection = whole
    if context.is_subset:
        names = [manifest["nodes"][node]["name"] for node in [*models, *checks]]
        selection = ["--indirect-selection=empty", "--select", *names]
    # A view reads its inputs anew, so all that lies upstream must be up to date.
    with fingerprinted(context, audit, _upstream_keys(manifest, models)):
        results = run_dbt(audit.home, *_BUILD, *selection)
        with open_build(audit.home) as database:
            built = {name: rest for name, *rest in database.sql(_BUILT).fetchall()}
            for result in results:
                node = result.node.unique_id
                if node in models and result.status == "success":
                    described = manifest["nodes"][node]
                    metadata = _preview(audit, database, described, *built[result.node.name])
                    yield dg.MaterializeResult(asset_key=models[node], metadata=metadata)
                elif node in checks and result.status in ("pass", "warn", "fail"):
                    yield _check_result(checks[node], result)
        raise_on_own_failure(audit.home, results)
        raise_on_failure(results)


def _upstream_keys(manifest: Manifest, nodes: Iterable[str]) -> list[dg.AssetKey]:
    described = manifest["nodes"] | manifest["sources"]
    read = (described[node] for node in ancestors(manifest, nodes))
    return [asset_key(node) for node in read if _is_made_by_a_step(node)]


def _is_made_by_a_step(node: dict[str, Any]) -> bool:
    if node["resource_type"] == "source":
        return not is_own(node)
    return node["config"]["materialized"] != "ephemeral"


def _preview(
    audit: AuditPlan,
    database: Database,
    node: dict[str, Any],
    rows: int | None,
    columns: list[tuple[str, str]],
) -> dict[str, Any]:
    schema = dg.TableSchema(
        [
            dg.TableColumn(name, kind.lower(), node["columns"].get(name, {}).get("description"))
            for name, kind in columns
        ]
    )
    metadata = {}
    if rows is not None:  # else a view, whose paths hold only in dbt's folder
        metadata = note(audit) | {"dagster/row_count": rows}
    if rows:
        head = database.sql(f"from {identifier(node['name'])} limit {PREVIEW_ROWS}")
        metadata = describe(audit, rows, head.to_arrow_table())
    return metadata | {"dagster/column_schema": schema}


def _check_result(key: dg.AssetCheckKey, result: Any) -> dg.AssetCheckResult:
    is_warning = result.node.config.severity.lower() == "warn"
    return dg.AssetCheckResult(
        asset_key=key.asset_key,
        check_name=key.name,
        passed=result.status == "pass",
        severity=dg.AssetCheckSeverity.WARN if is_warning else dg.AssetCheckSeverity.ERROR,
        metadata={"failing rows": result.failures, "query": result.node.compiled_code},
    )
