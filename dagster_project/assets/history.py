"""Hands the home's history to dbt, which adds this run if it changes a result."""

import dagster as dg

from dagster_project.assets.common import AuditParam, save_tables, table_key
from dagster_project.assets.freshness import fingerprinted
from gaplens.steps.history import runs_and_header


# By the time of `absent_results`, every model has run and every photo has been hashed.
@dg.asset(key=table_key("run_files"), deps=["absent_results"], group_name="results")
def run_files(context: dg.AssetExecutionContext, audit: AuditParam) -> dg.MaterializeResult:
    """The files of HOME/history, and this run's number, time and versions."""
    with fingerprinted(context, audit):
        photos = audit.photos if audit.encodes_photos else None
        runs = runs_and_header(audit.home, audit.revisions, photos, audit.run.announce)
        [result] = save_tables(audit, {"run_files": runs})
    return result
