"""Column lineage, which dagster-dbt works out from the compiled SQL."""

import logging
from collections.abc import Iterator
from contextlib import chdir
from dataclasses import replace
from typing import Any

import dagster as dg
from dagster_dbt import DbtCliInvocation
from dagster_dbt.core.dbt_event_iterator import DbtEventIterator

from gaplens.warehouse.dbt_project import Manifest, published
from gaplens.warehouse.exports import markdown_table

_LINEAGE = "dagster/column_lineage"


def with_lineage(
    context: dg.AssetExecutionContext, invocation: DbtCliInvocation, events: list[Any]
) -> list[Any]:
    """Adds lineage to the events of the published tables. Tracing every model would take several
    times as long as building them."""
    manifest = _with_ephemeral_models_bypassed(dict(invocation.manifest))
    tables = {node["unique_id"] for node in published(manifest)}
    chosen: list[Any] = []
    others: list[Any] = []
    for event in events:
        is_table = isinstance(event, dg.Output) and event.metadata["unique_id"].value in tables
        (chosen if is_table else others).append(event)
    # dagster-dbt logs a stack trace for each query that it cannot trace. One line replaces them.
    logger = dg.get_dagster_logger()
    logger.addFilter(_is_no_warning)
    try:
        # Its threads each enter this folder and return to where they were. If they started
        # elsewhere, one could leave the whole process in it.
        with chdir(invocation.project_dir):
            tracing = DbtEventIterator(iter(chosen), replace(invocation, manifest=manifest))
            traced: list[Any] = list(tracing.fetch_column_metadata())
    finally:
        logger.removeFilter(_is_no_warning)
    if names := [e.output_name for e in traced if _LINEAGE not in e.metadata]:
        context.log.info(f"Column lineage could not be traced for {', '.join(names)}.")
    return [*map(_shown, traced), *others]


def _with_ephemeral_models_bypassed(manifest: Manifest) -> Manifest:
    """Replaces each ephemeral parent with its own parents, which are what the compiled SQL reads.
    dagster-dbt looks each parent up in the database, and so cannot trace past an ephemeral one."""
    nodes = manifest["nodes"]

    def stored_parents(key: str) -> Iterator[str]:
        for parent in manifest["parent_map"][key]:
            if parent in nodes and nodes[parent]["config"]["materialized"] == "ephemeral":
                yield from stored_parents(parent)
            else:
                yield parent

    parents = {key: sorted(set(stored_parents(key))) for key in nodes}
    bypassed = {
        key: node | {"depends_on": node["depends_on"] | {"nodes": parents[key]}}
        for key, node in nodes.items()
    }
    return manifest | {"nodes": bypassed, "parent_map": manifest["parent_map"] | parents}


def _shown(event: Any) -> Any:
    """Repeats the lineage as Markdown, since Dagster's open-source UI has no view of it."""
    if _LINEAGE not in event.metadata:
        return event
    rows = [
        [name, ", ".join(sorted(f"{p.asset_key.path[-1]}.{p.column_name}" for p in parents))]
        for name, parents in sorted(event.metadata[_LINEAGE].value.deps_by_column.items())
    ]
    table = dg.MetadataValue.md(markdown_table(["column", "made from"], rows))
    return dg.Output(None, event.output_name, {**event.metadata, "column lineage": table})


def _is_no_warning(record: logging.LogRecord) -> bool:
    return record.levelno != logging.WARNING
