"""From the catalog to the scores that dbt reads."""

import dagster as dg

from dagster_project.assets.common import EARLY, AuditParam, Results, announce, written
from dagster_project.assets.freshness import fingerprinted, forget
from dagster_project.assets.vectors import vector_keys
from gaplens.base.errors import counted
from gaplens.base.files import write_table
from gaplens.data import copies, measures
from gaplens.data.read import NO_LABEL
from gaplens.models.shared.questions import write_questions
from gaplens.steps import absences, preflight, rejections, scores, sources
from gaplens.steps.results import ANSWERS, RESULT_TABLES, ResultTable, write_results


@dg.multi_asset(
    specs=[dg.AssetSpec(name, description=text) for name, text in sources.SOURCES.items()],
    group_name="catalog",
)
def read_catalog(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
    with fingerprinted(context, audit):
        preflight.check_dataset(audit)
        audit.home.written.claim(*map(audit.home.source, sources.SOURCES))
        sources.write_sources(audit)
        write_questions(audit)
    dropped = sources.remove_dropped_models(audit)
    forget(audit.home, vector_keys(dropped, dropped))
    catalog = audit.catalog
    facts = [counted(len(catalog.units), "row")]
    if catalog.topics != [NO_LABEL]:
        facts.append(counted(len(catalog.topics), "label"))
    if catalog.found_cluster:
        facts.append(f"clustered by {catalog.found_cluster}")
    announce(context, f"Catalog: {', '.join(facts)}")
    for name in sources.SOURCES:
        yield written(audit, name, audit.home.source(name))


def result_asset(table: ResultTable, encoded: list[str]) -> dg.AssetsDefinition:
    """`encoded` are the models whose rows are made from what their image vectors' step wrote."""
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
            audit.home.written.claim(audit.home.source(table.name))
            write_results(audit, table)
        return written(audit, table.name, audit.home.source(table.name))

    return results


def scoring_assets(vectors: list[dg.AssetKey]) -> list[dg.AssetsDefinition]:
    results = [table.name for table in RESULT_TABLES]

    @dg.asset(deps=[*results, *vectors], group_name="scores")
    def rejected_rows(context: dg.AssetExecutionContext, audit: AuditParam) -> dg.MaterializeResult:
        """Rows that no model scores. Fails when they pass `max_excluded_share`."""
        with fingerprinted(context, audit):
            audit.home.written.claim(audit.home.source("rejected_rows"))
            rejections.write_rejected_rows(audit)
        return written(audit, "rejected_rows", audit.home.source("rejected_rows"))

    @dg.asset(deps=[rejected_rows, *results, *vectors], group_name="scores")
    def absent_results(
        context: dg.AssetExecutionContext, audit: AuditParam
    ) -> dg.MaterializeResult:
        """The evaluated images that each model has no result for. Fails when one lacks most."""
        with fingerprinted(context, audit):
            audit.home.written.claim(audit.home.source("absent_results"))
            absences.write_absent_results(audit)
        return written(audit, "absent_results", audit.home.source("absent_results"))

    @dg.asset(name="scores", deps=[rejected_rows, *vectors], group_name="scores")
    def score_matrix(context: dg.AssetExecutionContext, audit: AuditParam) -> dg.MaterializeResult:
        """The cosine of every admitted image with every topic, for each model and prompt."""
        with fingerprinted(context, audit):
            return written(audit, "scores", *scores.write_score_matrix(audit))

    @dg.asset(deps=["axes", *vectors], group_name="catalog")
    def measured_quality(
        context: dg.AssetExecutionContext, audit: AuditParam
    ) -> dg.MaterializeResult:
        """Each photo's resolution, brightness and sharpness, where they are asked for or known."""
        with fingerprinted(context, audit):
            audit.home.written.claim(audit.home.source("measured_quality"))
            table = measures.measured_quality(
                audit.photo_set, audit.encodes_photos, audit.home.settings_file
            )
            write_table(audit.home.source("measured_quality"), table)
        return written(audit, "measured_quality", audit.home.source("measured_quality"))

    @dg.asset(deps=[rejected_rows], group_name="catalog")
    def photo_copies(context: dg.AssetExecutionContext, audit: AuditParam) -> dg.MaterializeResult:
        """The images that have no cluster in the catalog, and show the same photo as another."""
        with fingerprinted(context, audit):
            audit.home.written.claim(audit.home.source("photo_copies"))
            table = copies.photo_copies(audit.photo_set, audit.settings.dataset, audit.needs_photos)
            write_table(audit.home.source("photo_copies"), table)
        return written(audit, "photo_copies", audit.home.source("photo_copies"))

    return [rejected_rows, absent_results, score_matrix, measured_quality, photo_copies]
