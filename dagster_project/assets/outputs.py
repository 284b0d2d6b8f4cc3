"""What the user takes away: the warehouse and the report."""

from contextlib import ExitStack
from typing import Any

import dagster as dg

from dagster_project.assets.common import AuditParam, Results, announce, describe, note
from dagster_project.assets.dbt_translator import asset_key
from dagster_project.assets.findings import findings_metadata
from dagster_project.assets.freshness import fingerprinted
from embeddings.cache.answers import finish_sets
from gaplens.base.files import read_table, replacing
from gaplens.steps.history import keep_latest_run
from gaplens.warehouse import Database, Record, open_file
from gaplens.warehouse.dbt_project import Manifest, published
from gaplens.warehouse.publish import TABLE_STATUS, write_warehouse

_WAREHOUSE, _FINDINGS, _REPORT = map(dg.AssetKey, ["warehouse", "findings", "report"])
_STATUS = dg.AssetKey("table_status")


def output_assets(manifest: Manifest) -> dg.AssetsDefinition:
    warehouse = dg.AssetSpec(
        _WAREHOUSE,
        deps=list(map(asset_key, published(manifest))),
        description="warehouse.duckdb: every table, published whole by rename.",
        skippable=True,
    )
    sentences = dg.AssetSpec(
        _FINDINGS,
        deps=[_WAREHOUSE],
        description="The result in sentences, with a page for each model.",
        skippable=True,
    )
    status = dg.AssetSpec(
        _STATUS,
        deps=[_WAREHOUSE],
        description=manifest["sources"][TABLE_STATUS]["description"],
        skippable=True,
    )
    report = dg.AssetSpec(
        _REPORT,
        deps=[_WAREHOUSE],
        description=(
            "report/index.html, with the figures, their data and the model cards. Photos, file "
            "names and ids go to private/ beside it."
        ),
        skippable=True,
    )

    @dg.multi_asset(
        specs=[warehouse, sentences, status, report], can_subset=True, group_name="outputs"
    )
    def publish(context: dg.AssetExecutionContext, audit: AuditParam) -> Results:
        """One step, so that the new warehouse replaces the old only once its report is written."""
        from gaplens.paper.report import study
        from gaplens.report.build import write_report
        from gaplens.report.findings import Finding, main_findings

        said: list[Finding] = []

        def findings(database: Database) -> list[Record]:
            said.extend(main_findings(database, study))
            return [each._asdict() for each in said]

        home, chosen = audit.home, context.selected_asset_keys
        source = home.warehouse
        found: dict[dg.AssetKey, dict[str, Any]] = {}
        with fingerprinted(context, audit), ExitStack() as until_done:
            if _WAREHOUSE in chosen:
                home.written.claim(home.warehouse)
                source = until_done.enter_context(replacing(home.warehouse))
                tables = write_warehouse(home, manifest, source, findings)
                found[_WAREHOUSE] = {
                    "tables": tables,
                    "path": dg.MetadataValue.path(home.warehouse),
                }
            if _FINDINGS in chosen:
                with open_file(source) as database:
                    found[_FINDINGS] = findings_metadata(said or main_findings(database, study))
            if _STATUS in chosen:  # it is written with the warehouse
                with open_file(source) as database:
                    rows = database.table("table_status").to_arrow_table()
                found[_STATUS] = describe(audit, len(rows), rows)
            if _REPORT in chosen:
                announce(context, "Report")
                page, answer = write_report(
                    source,
                    home,
                    audit.settings,
                    audit.task,
                    audit.photos,
                    audit.conditions,
                    study,
                    audit.run.announce,
                )
                found[_REPORT] = {"finding": answer, "path": dg.MetadataValue.path(page)}
            if _WAREHOUSE in chosen:
                # From here on, the answers of served models count as reported.
                finish_sets(home.cache, read_table(home.table("models"))["revision"].to_pylist())
                keep_latest_run(home)
        for key, metadata in found.items():
            yield dg.MaterializeResult(asset_key=key, metadata=metadata | note(audit))
        if _REPORT in found:  # the run's last word in the UI
            context.log.info(answer)

    return publish
