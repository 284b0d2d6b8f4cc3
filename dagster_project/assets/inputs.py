"""From the catalog to the scores that dbt reads."""

import dagster as dg

from dagster_project.assets import given
from dagster_project.assets.common import EARLY, AuditParam, Results, announce, written
from dagster_project.assets.freshness import fingerprinted, forget
from dagster_project.assets.vectors import vector_keys
from gaplens.steps import measures, preflight, rejections, scores, sources
from gaplens.steps.answers import write_answers
from gaplens.steps.imports import IMPORTS, source_name, write_imported
from gaplens.steps.questions import write_questions


@dg.multi_asset(
    specs=[
        dg.AssetSpec(name, description=text, deps=[given.SETTINGS, given.CATALOG])
        for name, text in sources.SOURCES.items()
    ],
    group_name="catalog",
)
def read_catalog(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
    with fingerprinted(context, audit):
        preflight.check_dataset(audit)
        sources.write_sources(audit)
        write_questions(audit)
    forget(audit.home, vector_keys(sources.remove_dropped_models(audit)))
    catalog = audit.catalog
    announce(context, f"Catalog: {len(catalog.entries):,} rows, {len(catalog.topics):,} topics")
    for name in sources.SOURCES:
        yield written(audit, name, audit.home.source(name))


def import_assets() -> list[dg.AssetsDefinition]:
    reads = [dg.AssetKey("catalog"), given.MODELS]

    def asset(kind: str) -> dg.AssetsDefinition:
        name, about = source_name(kind), IMPORTS[kind].DESCRIPTION

        @dg.asset(name=name, description=about, deps=reads, group_name="scores", op_tags=EARLY)
        def imported(context: dg.AssetExecutionContext, audit: AuditParam) -> dg.MaterializeResult:
            with fingerprinted(context, audit):
                write_imported(audit, kind)
            return written(audit, name, audit.home.source(name))

        return imported

    return list(map(asset, IMPORTS))


@dg.asset(deps=["questions", given.MODELS, given.PHOTOS], group_name="scores")
def answers(context: dg.AssetExecutionContext, audit: AuditParam) -> dg.MaterializeResult:
    """Each generative model's answer to each question, from the cache where it can be."""
    if audit.answerers:
        announce(context, f"Answers: {', '.join(audit.answerers)}")
    with fingerprinted(context, audit):
        asked = write_answers(audit)
    if audit.answerers:
        announce(context, f"  {asked:,} questions asked; the cache had the rest")
    return written(audit, "answers", audit.home.source("answers"))


def scoring_assets(models: list[str]) -> list[dg.AssetsDefinition]:
    """`models` are those that have vectors."""

    @dg.asset(deps=[*map(source_name, IMPORTS), answers, *vector_keys(models)], group_name="scores")
    def rejected_rows(context: dg.AssetExecutionContext, audit: AuditParam) -> dg.MaterializeResult:
        """Rows that no model scores. Fails when they pass `max_excluded_share`."""
        with fingerprinted(context, audit):
            rejections.write_rejected_rows(audit)
        return written(audit, "rejected_rows", audit.home.source("rejected_rows"))

    @dg.asset(name="scores", deps=[rejected_rows, *vector_keys(models)], group_name="scores")
    def score_matrix(context: dg.AssetExecutionContext, audit: AuditParam) -> dg.MaterializeResult:
        """The cosine of every admitted image with every topic, for each model and prompt."""
        with fingerprinted(context, audit):
            return written(audit, "scores", *scores.write_score_matrix(audit))

    @dg.asset(deps=["axes", given.PHOTOS, *vector_keys(models)], group_name="catalog")
    def measured_quality(
        context: dg.AssetExecutionContext, audit: AuditParam
    ) -> dg.MaterializeResult:
        """Each photo's resolution, brightness and sharpness, where they are asked for or known."""
        with fingerprinted(context, audit):
            measures.write_measured_quality(audit)
        return written(audit, "measured_quality", audit.home.source("measured_quality"))

    return [rejected_rows, score_matrix, measured_quality]
