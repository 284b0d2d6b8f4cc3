"""The dbt project: its models are assets, and its data tests their checks."""

from collections.abc import Iterator
from contextlib import chdir
from graphlib import TopologicalSorter
from typing import Any

import dagster as dg
import duckdb
from dagster_dbt import dbt_assets

from dagster_project.assets.common import PREVIEW_ROWS, AuditParam, announce, describe
from dagster_project.assets.dbt_build import dbt_build
from dagster_project.assets.dbt_translator import Node, Translator, asset_key
from dagster_project.assets.freshness import fingerprinted
from gaplens.base.files import delete_database
from gaplens.steps.plan import AuditPlan
from gaplens.warehouse import CONFIG, Database, identifier, open_build
from gaplens.warehouse.dbt_project import Manifest, ancestors, published
from gaplens.warehouse.dbt_runs import raise_on_failure
from gaplens.warehouse.empty import create_empty, needless_models
from gaplens.warehouse.own.files import is_own
from gaplens.warehouse.own.mistakes import raise_on_own_failure
from gaplens.warehouse.parsed import copy_project

# Python computes the tables of this source from dbt's, so dbt runs before it and again after.
_AFTER_PYTHON = "source:analysis+"
_LEFT_TO_THE_SUITE = "config.meta.is_left_to_the_suite:true resource_type:unit_test"


def metric_assets(manifest: Manifest, is_watched: bool) -> list[dg.AssetsDefinition]:
    """The two dbt steps: one before Python's analyses, and one for the models that read them."""
    shared: dict[str, Any] = {"manifest": manifest, "dagster_dbt_translator": Translator()}

    @dbt_assets(exclude=f"{_AFTER_PYTHON} {_LEFT_TO_THE_SUITE}", **shared)
    def dbt_metrics(context: dg.AssetExecutionContext, audit: AuditParam) -> Iterator[Any]:
        announce(context, "Metrics: dbt build")
        is_whole = context.selected_asset_keys == dbt_metrics.keys
        # A whole build starts from an empty database, so that no stale table is left in it.
        deleted = dbt_analyses.keys if is_whole else set()
        yield from _build(context, audit, manifest, is_watched, deleted)

    @dbt_assets(select=_AFTER_PYTHON, exclude=_LEFT_TO_THE_SUITE, **shared)
    def dbt_analyses(context: dg.AssetExecutionContext, audit: AuditParam) -> Iterator[Any]:
        yield from _build(context, audit, manifest, is_watched, set())

    return [dbt_metrics, dbt_analyses]


def _build(
    context: dg.AssetExecutionContext,
    audit: AuditPlan,
    manifest: Manifest,
    is_watched: bool,
    deleted: Any,
) -> Iterator[Any]:
    """Builds the selected models and runs the selected checks.

    A model whose table would be empty for this audit is not run, nor are its checks: the table is
    created without rows. The models count as made only if the whole step succeeds, so that
    "Re-execute from failure" builds them all again from the corrected SQL.
    """
    home, chosen = audit.home, context.selected_asset_keys
    nodes = _models(manifest)
    checked = {check.asset_key for check in context.selected_asset_check_keys}
    with fingerprinted(context, audit, _upstream(manifest, nodes, chosen | checked), deleted):
        copy_project(home)
        if deleted:
            delete_database(home.build_database)
        ids = needless_models(home, manifest, {nodes[key]["unique_id"] for key in chosen})
        with duckdb.connect(home.build_database, config=CONFIG) as database:
            database.begin()
            for node in published(manifest):
                if node["unique_id"] in ids:
                    create_empty(database, node)
            database.commit()
        needless = [".".join(manifest["nodes"][each]["fqn"]) for each in sorted(ids)]
        events, failed = dbt_build(context, home, [_LEFT_TO_THE_SUITE, *needless], is_watched)
        checks = [event for event in events if not isinstance(event, dg.Output)]
        if failed:
            yield from (check for check in checks if not getattr(check, "passed", True))
            raise_on_own_failure(home, failed)
            raise_on_failure(failed)
        built = {e.metadata["unique_id"].value: e for e in events if isinstance(e, dg.Output)}
        with chdir(home.dbt), open_build(home) as database:
            results = [
                _result(audit, database, node, built.get(node["unique_id"]))
                for key, node in nodes.items()
                if key in chosen
            ]
    yield from results
    yield from checks


def _models(manifest: Manifest) -> dict[dg.AssetKey, Node]:
    """The nodes that are assets. Parents come first, or Dagster would show a child as stale."""
    order = TopologicalSorter(manifest["parent_map"]).static_order()
    nodes = (manifest["nodes"][key] for key in order if key in manifest["nodes"])
    return {
        asset_key(node): node
        for node in nodes
        if node["config"]["materialized"] not in ("ephemeral", "test")
    }


def _upstream(manifest: Manifest, nodes: dict[dg.AssetKey, Node], keys: Any) -> set[dg.AssetKey]:
    """These assets and all above them, since a view reads its inputs anew each time."""
    ids = {nodes[key]["unique_id"] for key in keys}
    ids |= ancestors(manifest, ids)
    sources = [node for node in manifest["sources"].values() if not is_own(node)]
    return {asset_key(node) for node in [*nodes.values(), *sources] if node["unique_id"] in ids}


def _result(
    audit: AuditPlan, database: Database, node: Node, built: dg.Output[None] | None
) -> dg.MaterializeResult[Any]:
    """dagster-dbt's metadata for a model, and a preview of its table."""
    metadata = dict(built.metadata) if built else {"note": "This audit leaves the table empty."}
    if built and node["config"]["materialized"] not in ("view", "table_function"):
        table = database.sql(f"from {identifier(node['schema'])}.{identifier(node['name'])}")
        head = table.limit(PREVIEW_ROWS).to_arrow_table()
        metadata |= describe(audit, len(table), head)
        metadata["dagster/column_schema"] = dg.TableSchema(
            [
                dg.TableColumn(
                    name, str(kind).lower(), node["columns"].get(name, {}).get("description")
                )
                for name, kind in zip(table.columns, table.types, strict=True)
            ]
        )
    return dg.MaterializeResult(asset_key=asset_key(node), metadata=metadata)
