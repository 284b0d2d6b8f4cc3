"""From the catalog to the scores that dbt reads."""

import dagster as dg

from dagster_project.assets.common import EARLY, AuditParam, Results, announce, written
from dagster_project.steps import preflight, rejections, scores, sources

_SOURCES = {
    "catalog": "One row per row of the catalog files.",
    "labels": "One row per image and topic.",
    "settings": "The settings that SQL needs.",
}


@dg.multi_asset(
    specs=[dg.AssetSpec(name, description=text) for name, text in _SOURCES.items()],
    group_name="catalog",
)
def read_catalog(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
    preflight.check_dataset(audit)
    sources.write_sources(audit)
    catalog = audit.catalog
    announce(context, f"Catalog: {len(catalog.entries):,} rows, {len(catalog.topics):,} topics")
    for name in _SOURCES:
        yield written(audit, name, audit.home.source(name))


@dg.asset(deps=["catalog"], group_name="scores", op_tags=EARLY)
def imported_scores(audit: AuditParam) -> dg.MaterializeResult:
    """The scores of models that were given as one score per image."""
    scores.write_imported_scores(audit)
    return written(audit, "imported_scores", audit.home.source("imported_scores"))


def scoring_assets(models: list[str]) -> list[dg.AssetsDefinition]:
    """`models` are those that have vectors."""
    images = [dg.AssetKey(["image_vectors", model]) for model in models]
    texts = [dg.AssetKey(["text_vectors", model]) for model in models]

    @dg.asset(deps=[imported_scores, *images], group_name="scores")
    def rejected_rows(audit: AuditParam) -> dg.MaterializeResult:
        """Rows that no model scores. Fails when they pass `max_excluded_share`."""
        rejections.write_rejected_rows(audit)
        return written(audit, "rejected_rows", audit.home.source("rejected_rows"))

    @dg.asset(name="scores", deps=[rejected_rows, *images, *texts], group_name="scores")
    def score_matrix(audit: AuditParam) -> dg.MaterializeResult:
        """The cosine of every admitted image with every topic, for each model and prompt."""
        return written(audit, "scores", *scores.write_score_matrix(audit))

    return [rejected_rows, score_matrix]
