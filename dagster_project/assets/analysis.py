"""The tables that Python computes. dbt declares them as sources, and tests and publishes them."""

from functools import partial

import dagster as dg

from dagster_project.assets.common import (
    AuditParam,
    Keys,
    Results,
    announce,
    save_tables,
    table_key,
    table_specs,
)
from dagster_project.assets.freshness import fingerprinted
from gaplens.analysis import remedies, review, slices
from gaplens.steps.provenance import provenance_tables
from gaplens.warehouse import open_build
from gaplens.warehouse.dbt_project import Manifest


def analysis_assets(manifest: Manifest, vectors: Keys) -> list[dg.AssetsDefinition]:
    specs = partial(table_specs, manifest)
    labelled: Keys = [*vectors, "int_images", "int_own_topics", "int_topics"]
    provenance = "models prompts prompt_texts audit_settings input_notes"

    @dg.multi_asset(specs=specs("provenance", provenance, ["absent_results"]))
    def record_provenance(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
        with fingerprinted(context, audit):
            yield from save_tables(audit, provenance_tables(audit))

    @dg.multi_asset(specs=specs("review", "doubted_labels near_duplicates", labelled))
    def review_data(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
        with fingerprinted(context, audit), open_build(audit.home) as database:
            tables = review.review_tables(database, audit)
            yield from save_tables(audit, tables)

    grouped: Keys = [*labelled, "image_groups", "dimensions", table_key("near_duplicates")]

    @dg.multi_asset(specs=specs("remedies", "remedy_outcomes remedy_fits", grouped))
    def try_remedies(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
        if audit.settings.analysis.remedies:
            announce(context, "Remedies")
        with fingerprinted(context, audit), open_build(audit.home) as database:
            yield from save_tables(audit, remedies.remedy_tables(database, audit))

    reviewed: Keys = [*labelled, table_key("near_duplicates")]

    @dg.multi_asset(specs=specs("slices", "slice_candidates slice_members", reviewed))
    def propose_slices(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
        with fingerprinted(context, audit), open_build(audit.home) as database:
            yield from save_tables(audit, slices.slice_tables(database, audit))

    return [record_provenance, review_data, try_remedies, propose_slices]
