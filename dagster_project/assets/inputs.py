"""The assets from the catalog to the results and scores that dbt reads."""

from collections.abc import Callable

import dagster as dg
import pyarrow as pa

from dagster_project.assets.common import EARLY, AuditParam, Keys, Results, announce, written
from dagster_project.assets.freshness import fingerprinted, forget
from dagster_project.assets.vectors import vector_keys
from gaplens.base.errors import counted
from gaplens.base.files import write_table
from gaplens.data import copies, measures, rejections
from gaplens.data.read import NO_LABEL
from gaplens.steps import absences
from gaplens.steps.dependencies import named_paths
from gaplens.steps.plan import AuditPlan
from gaplens.steps.rejections import admitted_ids, photo_faults
from gaplens.steps.results import RESULT_TABLES, write_results
from gaplens.steps.sources import SOURCES, source_tables
from gaplens.steps.vectors import write_score_matrix
from gaplens.tasks.tables import ANSWERS, Source


@dg.multi_asset(
    specs=[dg.AssetSpec(name, description=text) for name, text in SOURCES.items()],
    group_name="inputs",
)
def read_catalog(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
    home = audit.home
    with fingerprinted(context, audit):
        tables = source_tables(audit.settings, audit.task, audit.scope, audit.jobs)
        for name, table in (tables | {"questions": audit.questions.table()}).items():
            write_table(home.source(name), table)
    dropped = [folder.name for folder in home.models.glob("*") if folder.name not in audit.models]
    for model in dropped:
        home.written.clear(home.models / model, keep=named_paths(audit.settings, home.root))
    forget(home, vector_keys(dropped, dropped))
    catalog = audit.catalog
    facts = [counted(len(catalog.units), "row")]
    if audit.task.has_own_labels and catalog.topics != [NO_LABEL]:
        facts.append(counted(len(catalog.topics), audit.task.label_noun))
    if catalog.found_cluster:
        facts.append(f"clustered by {catalog.found_cluster}")
    announce(context, f"Catalog: {', '.join(facts)}")
    for name in SOURCES:
        yield written(audit, name, home.source(name))


def result_asset(table: Source, encoded: list[str]) -> dg.AssetsDefinition:
    """`encoded` are the models whose rows come from the files of their image vectors' step."""
    is_asked = table is ANSWERS

    @dg.asset(
        name=table.name,
        description=table.description,
        deps=["questions" if is_asked else "catalog", *vector_keys(encoded, [])],
        group_name="scores",
        op_tags=None if is_asked else EARLY,
    )
    def results(context: dg.AssetExecutionContext, audit: AuditParam) -> dg.MaterializeResult:
        with fingerprinted(context, audit):
            write_results(audit.home, audit.task, audit.jobs.values(), table)
        return written(audit, table.name, audit.home.source(table.name))

    return results


def rejected_rows(audit: AuditPlan) -> pa.Table:
    """Rows that no model scores. Fails when they pass `max_excluded_share`."""
    faults = photo_faults(audit.home, audit.jobs.values())
    limit = audit.settings.dataset.max_excluded_share
    rejections.require_few_faults(audit.catalog, faults, limit, audit.home.settings_file)
    return rejections.rejected_rows(audit.catalog, faults)


def absent_results(audit: AuditPlan) -> pa.Table:
    """The evaluated images that each model has no result for. Fails when one lacks most."""
    evaluated = admitted_ids(audit.home, audit.catalog) & audit.scope.ids
    return absences.absent_results(audit.task, audit.jobs.values(), evaluated)


def measured_quality(audit: AuditPlan) -> pa.Table:
    """Each photo's resolution, brightness and sharpness, where they are asked for or known."""
    return measures.measured_quality(audit.photos, audit.encodes_photos, audit.home.settings_file)


def photo_copies(audit: AuditPlan) -> pa.Table:
    """The images that have no cluster in the catalog, and show the same photo as another."""
    return copies.photo_copies(audit.photos, audit.settings.dataset, audit.needs_photos)


def scoring_assets(vectors: list[dg.AssetKey]) -> list[dg.AssetsDefinition]:
    results: Keys = [*(table.name for table in RESULT_TABLES), *vectors]

    @dg.asset(deps=["rejected_rows", *vectors], group_name="scores")
    def scores(context: dg.AssetExecutionContext, audit: AuditParam) -> dg.MaterializeResult:
        """The cosine of every admitted image with every topic, for each model and prompt."""
        with fingerprinted(context, audit):
            jobs = [audit.jobs[name] for name in audit.models_with_vectors]
            admitted = admitted_ids(audit.home, audit.catalog) if jobs else set()
            return written(audit, "scores", *write_score_matrix(audit.home, jobs, admitted))

    return [
        _source_asset(rejected_rows, "scores", results),
        _source_asset(absent_results, "scores", ["rejected_rows", *results]),
        scores,
        _source_asset(measured_quality, "scores", ["axes", *vectors]),
        _source_asset(photo_copies, "scores", ["rejected_rows"]),
    ]


def _source_asset(
    compute: Callable[[AuditPlan], pa.Table], group: str, deps: Keys
) -> dg.AssetsDefinition:
    """An asset that writes one of dbt's sources. It takes the function's name and docstring."""
    name = compute.__name__

    @dg.asset(name=name, description=compute.__doc__, deps=deps, group_name=group)
    def source(context: dg.AssetExecutionContext, audit: AuditParam) -> dg.MaterializeResult:
        with fingerprinted(context, audit):
            write_table(audit.home.source(name), compute(audit))
        return written(audit, name, audit.home.source(name))

    return source
