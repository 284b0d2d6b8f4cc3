"""The tables that Python computes. dbt declares them as sources, and tests and publishes them."""

from functools import partial

import dagster as dg
import pyarrow as pa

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
from gaplens.analysis.slices.vocabulary import vocabulary
from gaplens.models.job import Job
from gaplens.steps import provenance
from gaplens.steps.conditions.experiment import condition_tables
from gaplens.steps.conditions.pairing import DATASET, RESULTS
from gaplens.steps.dependencies import named_paths
from gaplens.steps.plan import AuditPlan
from gaplens.warehouse import Database, open_build
from gaplens.warehouse.dbt_project import Manifest
from gaplens.warehouse.empty import declared_columns, empty_query


def analysis_assets(manifest: Manifest, vectors: Keys) -> list[dg.AssetsDefinition]:
    specs = partial(table_specs, manifest)
    labelled: Keys = [*vectors, "int_images", "int_own_topics", "int_topics"]
    recorded = "models prompts prompt_texts audit_settings input_notes"

    @dg.multi_asset(specs=specs("results", recorded, ["absent_results"]))
    def record_provenance(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
        with fingerprinted(context, audit):
            yield from save_tables(audit, provenance_tables(audit))

    @dg.multi_asset(specs=specs("diagnostics", "doubted_labels near_duplicates", labelled))
    def review_data(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
        with fingerprinted(context, audit), open_build(audit.home) as database:
            tables = review.review_tables(database, _jobs(audit, audit.models_with_image_vectors))
            yield from save_tables(audit, tables)

    grouped: Keys = [*labelled, "image_groups", "dimensions", table_key("near_duplicates")]

    @dg.multi_asset(specs=specs("diagnostics", "remedy_outcomes remedy_fits", grouped))
    def try_remedies(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
        analysis = audit.settings.analysis
        if analysis.remedies:
            announce(context, "Remedies")
        with fingerprinted(context, audit), open_build(audit.home) as database:
            named = named_paths(audit.settings, audit.home.root)
            audit.home.written.clear(audit.home.remedies, keep=named)
            jobs = _jobs(audit, audit.models_with_vectors if analysis.remedies else [])
            tables = remedies.remedy_tables(database, jobs, analysis.seed, named)
            yield from save_tables(audit, tables)

    reviewed: Keys = [*labelled, table_key("near_duplicates")]

    @dg.multi_asset(specs=specs("diagnostics", "slice_candidates slice_members", reviewed))
    def propose_slices(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
        with fingerprinted(context, audit), open_build(audit.home) as database:
            analysis = audit.settings.analysis
            jobs = _jobs(audit, audit.models_with_image_vectors if analysis.slices else [])
            phrases = vocabulary(analysis, audit.files)
            yield from save_tables(
                audit, slices.slice_tables(database, jobs, phrases, analysis.seed)
            )

    clean: Keys = [*vectors, "scores", "int_thresholds", "model_metrics", *DATASET, *RESULTS]

    tried = "tried_conditions condition_influences changed_estimates"

    @dg.multi_asset(specs=specs("diagnostics", tried, clean))
    def try_conditions(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
        with fingerprinted(context, audit), open_build(audit.home) as database:
            tables = condition_tables(audit, database) or _empty_sources(manifest, tried, database)
            yield from save_tables(audit, tables)

    return [record_provenance, review_data, try_remedies, propose_slices, try_conditions]


def provenance_tables(audit: AuditPlan) -> dict[str, pa.Table]:
    jobs, is_prompted = [*audit.jobs.values()], any(m.takes_prompts for m in audit.models.values())
    topic_revision = audit.topic_model.revision if audit.topic_model else None
    return {
        "models": provenance.models_table(jobs, audit.revisions),
        **provenance.prompt_tables(audit.prompts, is_prompted),
        "audit_settings": provenance.settings_table(audit.settings, audit.catalog, topic_revision),
        "input_notes": provenance.notes_table(audit.home, audit.task, audit.prompts, jobs),
    }


def _empty_sources(manifest: Manifest, names: str, database: Database) -> dict[str, pa.Table]:
    return {
        source["name"]: database.sql(empty_query(declared_columns(source))).to_arrow_table()
        for source in manifest["sources"].values()
        if source["source_name"] == "analysis" and source["name"] in names.split()
    }


def _jobs(audit: AuditPlan, models: list[str]) -> list[Job]:
    return [audit.jobs[name] for name in models]
