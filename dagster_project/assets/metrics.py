"""The dbt project: its models are assets, and its data tests their checks."""

from collections.abc import Iterable, Iterator
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

import dagster as dg
import duckdb
from dagster_dbt import dbt_assets

from dagster_project.assets.common import (
    PREVIEW_ROWS,
    AuditParam,
    announce,
    describe,
    note,
    plainly,
)
from dagster_project.assets.freshness import fingerprinted, forget
from dagster_project.assets.translator import Translator, asset_key
from gaplens.base.files import delete_database
from gaplens.plan import AuditPlan
from gaplens.warehouse import CONFIG, Database, identifier, open_build
from gaplens.warehouse.dbt_project import Manifest, ancestors, published
from gaplens.warehouse.dbt_runs import raise_on_failure, run_dbt
from gaplens.warehouse.empty import create_empty, needless_models
from gaplens.warehouse.own.files import is_own
from gaplens.warehouse.own.mistakes import raise_on_own_failure

# Python computes these sources from dbt's tables, so dbt runs before it and again after.
_AFTER_PYTHON = "source:analysis+"
_BUILD = ["build", "--no-write-json", "--exclude-resource-types", "unit_test", "exposure"]
_LEFT_TO_THE_SUITE = "config.meta.is_left_to_the_suite:true"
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
            delete_database(_claimed_database(audit))
        yield from _build(context, audit, manifest, ["--exclude", _AFTER_PYTHON])

    @dbt_assets(manifest=manifest, select=_AFTER_PYTHON, dagster_dbt_translator=translator)
    def dbt_build_analysis(context: dg.AssetExecutionContext, audit: AuditParam) -> Iterator[Any]:
        yield from _build(context, audit, manifest, ["--select", _AFTER_PYTHON])

    return [dbt_build, dbt_build_analysis]


def _build(
    context: dg.AssetExecutionContext, audit: AuditPlan, manifest: Manifest, whole: list[str]
) -> Iterator[Any]:
    """`whole` selects all of the step's models and tests."""
    assets, nodes = context.assets_def, manifest["nodes"]
    step = {spec.metadata[_UNIQUE_ID]: spec.key for spec in assets.specs}
    models = {node: key for node, key in step.items() if key in context.selected_asset_keys}
    checks = {
        spec.metadata[_UNIQUE_ID]: spec.key
        for spec in assets.check_specs
        if spec.key in context.selected_asset_check_keys
    }
    # A view reads its inputs anew, so all that lies upstream must be up to date.
    with fingerprinted(context, audit, _upstream_keys(manifest, models)):
        needless = needless_models(audit.home, manifest, step)
        skipped = needless.union(
            test for test in checks if needless.intersection(manifest["parent_map"][test])
        )
        with duckdb.connect(_claimed_database(audit), config=CONFIG) as database:
            for node in published(manifest):
                if node["unique_id"] in needless & models.keys():
                    create_empty(database, node)
        selection = whole
        if context.is_subset:
            names = [nodes[node]["name"] for node in [*models, *checks]]
            selection = ["--indirect-selection=empty", "--select", *names]
        # Each name costs dbt a search, and in a whole step a model takes its tests with it.
        left_out = (nodes[node]["name"] for node in (skipped if context.is_subset else needless))
        selection = [*selection, "--exclude", _LEFT_TO_THE_SUITE, *left_out]
        results = {each.node.unique_id: each for each in run_dbt(audit.home, *_BUILD, *selection)}
        with open_build(audit.home) as database:
            built = {name: rest for name, *rest in database.sql(_BUILT).fetchall()}
            # Dagster takes an asset for stale if one that it reads was recorded after it.
            for node in TopologicalSorter(manifest["parent_map"]).static_order():
                result = results.get(node)
                status = "needless" if node in skipped else result and result.status
                if node in models and status in ("success", "needless"):
                    metadata = _preview(audit, database, nodes[node], built)
                    yield dg.MaterializeResult(asset_key=models[node], metadata=metadata)
                elif node in checks and status in ("pass", "warn", "fail", "needless"):
                    yield _check_result(checks[node], nodes[node], result)
        raise_on_own_failure(audit.home, [*results.values()])
        raise_on_failure([*results.values()])


def _claimed_database(audit: AuditPlan) -> Path:
    path = audit.home.build_database
    with plainly():
        audit.home.written.claim(path, path.with_name(f"{path.name}.wal"))
    return path


def _upstream_keys(manifest: Manifest, nodes: Iterable[str]) -> list[dg.AssetKey]:
    described = manifest["nodes"] | manifest["sources"]
    read = (described[node] for node in ancestors(manifest, nodes))
    return [asset_key(node) for node in read if _is_made_by_a_step(node)]


def _is_made_by_a_step(node: dict[str, Any]) -> bool:
    if node["resource_type"] == "source":
        return not is_own(node)
    return node["config"]["materialized"] != "ephemeral"


def _preview(
    audit: AuditPlan, database: Database, node: dict[str, Any], built: dict[str, Any]
) -> dict[str, Any]:
    if node["name"] not in built:  # a function, or a step toward tables that are empty
        return {}
    rows, columns = built[node["name"]]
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


def _check_result(key: dg.AssetCheckKey, test: dict[str, Any], result: Any) -> dg.AssetCheckResult:
    """`result` is dbt's, or None for a table that was left empty."""
    is_warning = test["config"]["severity"].lower() == "warn"
    found = {"failing rows": result.failures, "query": result.node.compiled_code} if result else {}
    return dg.AssetCheckResult(
        asset_key=key.asset_key,
        check_name=key.name,
        passed=not result or result.status == "pass",
        severity=dg.AssetCheckSeverity.WARN if is_warning else dg.AssetCheckSeverity.ERROR,
        metadata=found or {"note": "Not run: this audit leaves the table empty."},
    )
