"""The tables that Python computes. dbt declares them as sources, and tests and publishes them."""

import base64
from collections.abc import Sequence
from pathlib import Path

import dagster as dg
import numpy as np

from dagster_project.assets.common import AuditParam, Results, announce, save_tables, table_key
from dagster_project.assets.freshness import fingerprinted
from dagster_project.assets.vectors import vector_keys
from embeddings.engines.texts import embed_sentences
from gaplens.analysis import remedies, review
from gaplens.paper.analysis import analogies, correlation, heatmaps
from gaplens.plan import AuditPlan
from gaplens.steps.provenance import provenance_tables
from gaplens.steps.sources import evaluated_topics
from gaplens.warehouse import open_build
from gaplens.warehouse.dbt_project import Manifest

Keys = Sequence[str | dg.AssetKey]


def analysis_assets(manifest: Manifest, models: list[str]) -> list[dg.AssetsDefinition]:
    """`models` are those that have vectors."""
    about = {source["name"]: source["description"] for source in manifest["sources"].values()}
    cells: Keys = [
        *(dg.AssetKey(["image_vectors", model]) for model in models),
        "images",
        "image_topics",
    ]
    labelled: Keys = [*vector_keys(models), "int_images", "int_own_topics", "int_topics"]

    def specs(group: str, names: str, deps: Keys) -> list[dg.AssetSpec]:
        return [
            dg.AssetSpec(table_key(name), deps=deps, description=about[name], group_name=group)
            for name in names.split()
        ]

    provenance = "models prompts prompt_texts audit_settings input_notes"

    @dg.multi_asset(specs=specs("provenance", provenance, ["rejected_rows"]))
    def record_provenance(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
        with fingerprinted(context, audit):
            yield from save_tables(audit, provenance_tables(audit))

    scores = ["image_scores", "household_scores"]

    @dg.multi_asset(specs=specs("alignment", "income_correlation", scores))
    def spearman(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
        announce(context, "Analysis: correlations and appearance")
        with fingerprinted(context, audit), open_build(audit.home) as database:
            table = correlation.income_correlation(database, audit.settings.analysis)
            yield from save_tables(audit, {"income_correlation": table})

    @dg.multi_asset(specs=specs("appearance", "topic_similarity", ["labels"]))
    def compare_topic_names(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
        with fingerprinted(context, audit):
            topics, vectors = [], np.zeros((0, 1), np.float32)
            if audit.topic_model:
                topics = evaluated_topics(audit)
                vectors = embed_sentences(audit.home.cache, audit.topic_model, topics)
            table = analogies.topic_similarity(topics, vectors)
            yield from save_tables(audit, {"topic_similarity": table})

    @dg.multi_asset(specs=specs("appearance", "cell_vectors visual_analogies", cells))
    def find_analogies(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
        with fingerprinted(context, audit), open_build(audit.home) as database:
            yield from save_tables(audit, analogies.analogy_tables(database, _vectors(audit)))

    @dg.multi_asset(specs=specs("appearance", "cell_similarity country_similarity", cells))
    def similarity_heatmaps(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
        with fingerprinted(context, audit):
            yield from _heatmaps(audit)

    @dg.multi_asset(specs=specs("review", "doubted_labels near_duplicates", labelled))
    def review_data(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
        with fingerprinted(context, audit), open_build(audit.home) as database:
            tables = review.review_tables(database, audit.home, audit.models_with_vectors)
            yield from save_tables(audit, tables)

    grouped: Keys = [*labelled, "image_groups", "dimensions", table_key("near_duplicates")]

    @dg.multi_asset(specs=specs("remedies", "remedy_outcomes remedy_fits", grouped))
    def try_remedies(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
        if audit.settings.analysis.remedies:
            announce(context, "Remedies")
        with fingerprinted(context, audit), open_build(audit.home) as database:
            yield from save_tables(audit, remedies.remedy_tables(database, audit))

    appearance = [compare_topic_names, find_analogies, similarity_heatmaps]
    return [record_provenance, spearman, *appearance, review_data, try_remedies]


def _vectors(audit: AuditPlan) -> dict[str, Path]:
    return {m: audit.home.model_file(m, "image_vectors") for m in audit.models_with_cells}


def _heatmaps(audit: AuditPlan) -> Results:
    from gaplens.paper.report.heatmaps import heatmap_png

    with open_build(audit.home) as database:
        tables = heatmaps.heatmap_tables(database, _vectors(audit), audit.settings.report)
    for result, (name, table) in zip(save_tables(audit, tables), tables.items(), strict=True):
        metadata = dict(result.metadata or {})
        for model in audit.models_with_cells:
            if png := heatmap_png(audit, name, table, model):
                image = f"![heatmap](data:image/png;base64,{base64.b64encode(png).decode()})"
                metadata[f"heatmap of {model}"] = dg.MetadataValue.md(image)
        yield dg.MaterializeResult(asset_key=result.asset_key, metadata=metadata)
