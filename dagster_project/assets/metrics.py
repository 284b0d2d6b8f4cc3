"""The dbt project: its models are assets, and its data tests their checks."""

from collections.abc import Iterable, Iterator
from graphlib import TopologicalSorter
from typing import Any

import dagster as dg
from dagster_dbt import dbt_assets

from dagster_project.assets.common import PREVIEW_ROWS, AuditParam, announce, describe
from dagster_project.assets.dbt_build import dbt_build
from dagster_project.assets.dbt_translator import Node, Translator, asset_key
from dagster_project.assets.freshness import fingerprinted
from gaplens.base.files import delete_database
from gaplens.steps.plan import AuditPlan
from gaplens.warehouse import Database, identifier, open_build
from gaplens.warehouse.dbt_project import Manifest, ancestors
from gaplens.warehouse.dbt_runs import raise_on_failure
from gaplens.warehouse.empty import create_skipped, needless_models
from gaplens.warehouse.own.files import is_own
from gaplens.warehouse.own.mistakes import raise_on_own_failure
from gaplens.warehouse.parsed import copy_project

# Python computes the tables of this source from dbt's, so dbt runs before it and again after.
_AFTER_PYTHON = "source:analysis+"
_LEFT_TO_THE_SUITE = "config.meta.is_left_to_the_suite:true resource_type:unit_test"
_NOT_BUILT = "dbt did not run this model or its checks, since it has no rows in this audit."


def metric_assets(manifest: Manifest, is_watched: bool) -> list[dg.AssetsDefinition]:
    """The two dbt steps: one before Python's analyses, and one for the models that read them."""
    shared: dict[str, Any] = {"manifest": manifest, "dagster_dbt_translator": Translator()}

    @dbt_assets(exclude=f"{_AFTER_PYTHON} {_LEFT_TO_THE_SUITE}", **shared)
    def dbt_metrics(context: dg.AssetExecutionContext, audit: AuditParam) -> Iterator[Any]:
        announce(context, "Metrics: dbt build")
        is_whole = context.selected_asset_keys == dbt_metrics.keys
        yield from _build(context, audit, manifest, is_watched, starts_afresh=is_whole)

    @dbt_assets(select=_AFTER_PYTHON, exclude=_LEFT_TO_THE_SUITE, **shared)
    def dbt_analyses(context: dg.AssetExecutionContext, audit: AuditParam) -> Iterator[Any]:
        yield from _build(context, audit, manifest, is_watched, starts_afresh=False)

    return [dbt_metrics, dbt_analyses]


def _build(
    context: dg.AssetExecutionContext,
    audit: AuditPlan,
    manifest: Manifest,
    is_watched: bool,
    starts_afresh: bool,
) -> Iterator[Any]:
    """Builds the selected models and runs the selected checks.

    A model whose table would be empty for this audit is not run, nor are its checks: the table is
    created without rows. The models count as made only if the whole step succeeds, so that
    "Re-execute from failure" builds them all again from the corrected SQL.
    """
    home, models = audit.home, _models(manifest)
    chosen = {n["unique_id"]: n for k, n in models.items() if k in context.selected_asset_keys}
    checked = {models[check.asset_key]["unique_id"] for check in context.selected_asset_check_keys}
    reads = _with_upstream(manifest, {*chosen, *checked})
    with fingerprinted(context, audit, reads, deletes=models if starts_afresh else ()):
        copy_project(home)
        if starts_afresh:  # so that no table of an earlier run is left
            delete_database(home.build_database)
        needless = needless_models(home, manifest, chosen)
        create_skipped(home, manifest, needless)
        events: list[Any] = []
        if {*chosen, *checked} - needless:
            skipped = (".".join(manifest["nodes"][key]["fqn"]) for key in needless)
            events, failed = dbt_build(context, home, [_LEFT_TO_THE_SUITE, *skipped], is_watched)
            if failed:
                yield from (check for check in _checks(events) if not check.passed)
            raise_on_own_failure(home, failed)
            raise_on_failure(failed)
        built = {e.metadata["unique_id"].value: e for e in events if isinstance(e, dg.Output)}
        with open_build(home) as database:
            results = [_result(audit, database, chosen[key], built.get(key)) for key in chosen]
    yield from results
    yield from _checks(events)


def _checks(events: list[Any]) -> list[dg.AssetCheckResult]:
    """dbt lets two tests of a model share a name. They make one check, which both must pass."""
    results = (event for event in events if isinstance(event, dg.AssetCheckResult))
    by_severity = sorted(results, key=lambda r: (not r.passed, r.severity.value == "ERROR"))
    return list({(each.asset_key, each.check_name): each for each in by_severity}.values())


def _models(manifest: Manifest) -> dict[dg.AssetKey, Node]:
    """The nodes that are assets. Parents come first, or Dagster would show a child as stale."""
    order: Iterable[str] = TopologicalSorter(manifest["parent_map"]).static_order()
    nodes = (manifest["nodes"][key] for key in order if key in manifest["nodes"])
    return {
        asset_key(node): node
        for node in nodes
        if node["config"]["materialized"] not in ("ephemeral", "test")
    }


def _with_upstream(manifest: Manifest, ids: set[str]) -> list[dg.AssetKey]:
    """These assets and all above them, since a view reads its inputs anew each time."""
    ids |= ancestors(manifest, ids)
    sources = [node for node in manifest["sources"].values() if not is_own(node)]
    nodes = [*_models(manifest).values(), *sources]
    return [asset_key(node) for node in nodes if node["unique_id"] in ids]


def _result(
    audit: AuditPlan, database: Database, node: Node, built: dg.Output[None] | None
) -> dg.MaterializeResult[Any]:
    """dagster-dbt's metadata for a model, and a preview of its table."""
    metadata: dict[str, Any] = dict(built.metadata) if built else {"note": _NOT_BUILT}
    if built and node["config"]["materialized"] not in ("view", "table_function"):
        table = database.sql(f"from {identifier(node['schema'])}.{identifier(node['name'])}")
        head = table.limit(PREVIEW_ROWS).to_arrow_table()
        metadata |= describe(audit, len(table), head)
        about = {name: column["description"] for name, column in node["columns"].items()}
        types = zip(table.columns, map(str, table.types), strict=True)
        columns = [dg.TableColumn(name, kind.lower(), about.get(name)) for name, kind in types]
        metadata["dagster/column_schema"] = dg.TableSchema(columns)
    return dg.MaterializeResult(asset_key=asset_key(node), metadata=metadata)
