"""The dbt project: its models are assets, and its data tests their checks."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from graphlib import TopologicalSorter
from typing import Any, NamedTuple

import dagster as dg
import duckdb

from dagster_project.assets.common import AuditParam, announce, describe, note
from dagster_project.assets.dbt_specs import (
    Node,
    asset_key,
    asset_spec,
    check_specs,
    is_asset,
    is_run_by_audits,
    tested_model,
)
from dagster_project.assets.freshness import fingerprinted, forget
from gaplens.base.files import delete_database
from gaplens.steps.plan import AuditPlan
from gaplens.warehouse import CONFIG
from gaplens.warehouse.dbt_messages import Glimpse, Outcome
from gaplens.warehouse.dbt_project import Manifest, ancestors, descendants, published
from gaplens.warehouse.dbt_runs import raise_on_failure, run_dbt
from gaplens.warehouse.empty import create_empty, needless_models
from gaplens.warehouse.own.files import is_own
from gaplens.warehouse.own.mistakes import raise_on_own_failure

# Python computes the tables of this source from dbt's, so dbt runs before it and again after.
_COMPUTED = "analysis"
_BUILD = ["build", "--no-write-json"]


class _Step(NamedTuple):
    """One run of dbt. Models and tests are by their unique ids."""

    models: dict[str, dg.AssetSpec]
    tests: list[str]  # all data tests, including those that are no asset's check
    checks: dict[str, dg.AssetCheckSpec]


def metric_assets(manifest: Manifest) -> list[dg.AssetsDefinition]:
    """The two dbt steps: one before Python's analyses, and one for the models that read them."""
    sources = manifest["sources"]
    computed = (key for key, source in sources.items() if source["source_name"] == _COMPUTED)
    late = descendants(manifest, computed) & manifest["nodes"].keys()
    before = _step(manifest, manifest["nodes"].keys() - late)
    after = _step(manifest, late)

    def assets(step: _Step) -> Any:
        specs, checks = [*step.models.values()], [*step.checks.values()]
        return dg.multi_asset(specs=specs, check_specs=checks, can_subset=True)

    @assets(before)
    def dbt_build(context: dg.AssetExecutionContext, audit: AuditParam) -> Iterator[Any]:
        announce(context, "Metrics: dbt build")
        if context.selected_asset_keys == dbt_build.keys:
            # A full build starts from an empty database, so no stale or partial table is left.
            forget(audit.home, [*dbt_build.keys, *dbt_build_analysis.keys])
            delete_database(audit.home.build_database)
        yield from _build(context, audit, manifest, before)

    @assets(after)
    def dbt_build_analysis(context: dg.AssetExecutionContext, audit: AuditParam) -> Iterator[Any]:
        yield from _build(context, audit, manifest, after)

    return [dbt_build, dbt_build_analysis]


def _step(manifest: Manifest, ids: Iterable[str]) -> _Step:
    nodes = {key: manifest["nodes"][key] for key in sorted(ids)}
    models = {key: asset_spec(manifest, node) for key, node in nodes.items() if is_asset(node)}
    tests = [key for key, node in nodes.items() if is_run_by_audits(node)]
    tested = {
        test: models[model].key
        for test in tests
        if (model := tested_model(manifest, nodes[test])) in models
    }
    return _Step(models, tests, check_specs(manifest, tested))


def _build(
    context: dg.AssetExecutionContext, audit: AuditPlan, manifest: Manifest, step: _Step
) -> Iterator[Any]:
    """Runs the step's selected models and tests in dbt, and yields their results. A model whose
    table would be empty for this audit is not run: its table is created without rows."""
    nodes, chosen = manifest["nodes"], context.selected_asset_keys
    chosen_checks = context.selected_asset_check_keys
    models = {node: spec.key for node, spec in step.models.items() if spec.key in chosen}
    checks = {node: spec.key for node, spec in step.checks.items() if spec.key in chosen_checks}
    tests = checks if context.is_subset else step.tests
    # A view reads its inputs anew, so all that lies upstream must be up to date.
    with fingerprinted(context, audit, _upstream_keys(manifest, models)):
        needless = needless_models(audit.home, manifest, step.models)
        skipped = needless.union(
            test for test in tests if needless.intersection(manifest["parent_map"][test])
        )
        with duckdb.connect(audit.home.build_database, config=CONFIG) as database:
            database.begin()
            empty = {
                node["unique_id"]: Glimpse(create_empty(database, node), rows=0)
                for node in published(manifest)
                if node["unique_id"] in needless and node["unique_id"] in models
            }
            database.commit()
        wanted = {*models, *tests} - skipped
        outcomes: dict[str, Outcome] = {}
        with closing(run_dbt(audit.home, *_BUILD, only=wanted)) as running:
            for node in _in_dependency_order(manifest, wanted, running, outcomes):
                outcome = outcomes.get(node)
                status = "needless" if node in skipped else outcome and outcome.status
                if node in models and status in ("success", "needless"):
                    built = outcome.built if outcome else empty.get(node)
                    metadata = _preview(audit, nodes[node], built) if built else {}
                    yield dg.MaterializeResult(asset_key=models[node], metadata=metadata)
                elif node in checks and status in ("pass", "warn", "fail", "needless"):
                    yield _check_result(checks[node], nodes[node], outcome)
        raise_on_own_failure(audit.home, outcomes.values())
        raise_on_failure(outcomes.values())


def _in_dependency_order(
    manifest: Manifest,
    awaited: Collection[str],
    running: Iterator[Outcome],
    outcomes: dict[str, Outcome],
) -> Iterator[str]:
    """Yields every node's id, and fills `outcomes` from the running dbt. An `awaited` node is
    yielded once dbt has finished it. Parents come first, or Dagster would show a child as stale."""
    order, ready = TopologicalSorter[str](manifest["parent_map"]), list[str]()
    order.prepare()
    is_running = True
    while is_running:
        if outcome := next(running, None):
            outcomes[outcome.node] = outcome
        is_running = outcome is not None
        while True:
            ready += order.get_ready()
            settled = [n for n in ready if n in outcomes or n not in awaited or not is_running]
            if not settled:
                break
            yield from settled
            order.done(*settled)
            ready = [node for node in ready if node not in settled]


def _upstream_keys(manifest: Manifest, nodes: Iterable[str]) -> list[dg.AssetKey]:
    described = manifest["nodes"] | manifest["sources"]
    read = (described[node] for node in ancestors(manifest, nodes))
    return [asset_key(node) for node in read if _is_made_by_a_step(node)]


def _is_made_by_a_step(node: Node) -> bool:
    return not is_own(node) if node["resource_type"] == "source" else is_asset(node)


def _preview(audit: AuditPlan, node: Node, built: Glimpse) -> dict[str, Any]:
    schema = dg.TableSchema(
        [
            dg.TableColumn(name, kind.lower(), node["columns"].get(name, {}).get("description"))
            for name, kind in built.columns
        ]
    )
    metadata = {}
    if built.rows is not None:
        metadata = note(audit) | {"dagster/row_count": built.rows}
    if built.rows:
        metadata = describe(audit, built.rows, built.head)
    return metadata | {"dagster/column_schema": schema}


def _check_result(
    key: dg.AssetCheckKey, test: Node, outcome: Outcome | None
) -> dg.AssetCheckResult:
    """The result of a data test. `outcome` is None if it was skipped, as its table is empty."""
    is_warning = test["config"]["severity"].lower() == "warn"
    found = {"failing rows": outcome.failures, "query": outcome.query} if outcome else {}
    return dg.AssetCheckResult(
        asset_key=key.asset_key,
        check_name=key.name,
        passed=not outcome or outcome.status == "pass",
        severity=dg.AssetCheckSeverity.WARN if is_warning else dg.AssetCheckSeverity.ERROR,
        metadata=found or {"note": "Not run: this audit leaves the table empty."},
    )
