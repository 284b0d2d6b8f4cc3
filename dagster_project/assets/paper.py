"""The paper's tables that Python computes. Without incomes or countries they have no rows."""

import base64
from functools import partial
from pathlib import Path

import dagster as dg

from dagster_project.assets.common import (
    LATE,
    AuditParam,
    Keys,
    Results,
    announce,
    save_tables,
    table_specs,
)
from dagster_project.assets.freshness import fingerprinted
from gaplens.paper.analysis import analogies, correlation, heatmaps
from gaplens.paper.analysis.topic_names import topic_name_vectors
from gaplens.steps.plan import AuditPlan
from gaplens.warehouse import open_build
from gaplens.warehouse.dbt_project import Manifest


def paper_assets(manifest: Manifest, models: list[str]) -> list[dg.AssetsDefinition]:
    """`models` are those that have vectors."""
    specs = partial(table_specs, manifest)
    cells: Keys = [*(dg.AssetKey(["image_vectors", m]) for m in models), "images", "image_topics"]
    scores = ["image_scores", "household_scores"]

    @dg.multi_asset(specs=specs("paper", "income_correlation", scores))
    def spearman(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
        if audit.models_with_cells or audit.catalog.has_incomes:
            announce(context, "Analysis: correlations and appearance")
        with fingerprinted(context, audit), open_build(audit.home) as database:
            table = correlation.income_correlation(database, audit.settings.analysis)
            yield from save_tables(audit, {"income_correlation": table})

    @dg.multi_asset(specs=specs("paper", "topic_similarity", ["labels"]), op_tags=LATE)
    def compare_topic_names(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
        with fingerprinted(context, audit):
            model, topics = audit.topic_model, audit.scope.topics
            named = topic_name_vectors(model, topics, audit.home.cache, audit.run)
            table = analogies.topic_similarity(*named)
            yield from save_tables(audit, {"topic_similarity": table})

    @dg.multi_asset(specs=specs("paper", "cell_vectors visual_analogies", cells))
    def find_analogies(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
        with fingerprinted(context, audit), open_build(audit.home) as database:
            yield from save_tables(audit, analogies.analogy_tables(database, _vectors(audit)))

    @dg.multi_asset(specs=specs("paper", "cell_similarity country_similarity", cells))
    def similarity_heatmaps(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
        with fingerprinted(context, audit):
            yield from _heatmaps(audit)

    return [spearman, compare_topic_names, find_analogies, similarity_heatmaps]


def _vectors(audit: AuditPlan) -> dict[str, Path]:
    return {m: audit.home.model_file(m, "image_vectors") for m in audit.models_with_cells}


def _heatmaps(audit: AuditPlan) -> Results:
    with open_build(audit.home) as database:
        tables = heatmaps.heatmap_tables(database, _vectors(audit), audit.settings.report)
    for result, (name, table) in zip(save_tables(audit, tables), tables.items(), strict=True):
        metadata = dict(result.metadata or {})
        for model in audit.models_with_cells:
            from gaplens.paper.report.heatmaps import heatmap_png  # few audits need this code

            if png := heatmap_png(audit.home, name, table, model):
                image = f"![heatmap](data:image/png;base64,{base64.b64encode(png).decode()})"
                metadata[f"heatmap of {model}"] = dg.MetadataValue.md(image)
        yield dg.MaterializeResult(asset_key=result.asset_key, metadata=metadata)
