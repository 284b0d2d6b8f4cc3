"""Adds each run that changes a result to the home's history."""

import dagster as dg

from dagster_project.assets.common import AuditParam, save_tables, table_key
from dagster_project.assets.freshness import fingerprinted
from gaplens.steps.history import all_runs
from gaplens.warehouse import open_build

_READS = ["estimates", "disparities", "dataset_summary", "images", "image_topics", "image_groups"]


@dg.asset(key=table_key("run_files"), deps=_READS, group_name="history")
def run_files(context: dg.AssetExecutionContext, audit: AuditParam) -> dg.MaterializeResult:
    """The files of HOME/history, and this run if it changes a result."""
    with fingerprinted(context, audit), open_build(audit.home) as database:
        photos = audit.photos if audit.encodes_photos else None
        runs = all_runs(audit.home, database, audit.revisions, photos, audit.run.announce)
        [result] = save_tables(audit, {"run_files": runs})
    return result
