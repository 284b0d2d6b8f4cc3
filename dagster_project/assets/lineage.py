"""Column lineage, which dagster-dbt works out from the compiled SQL."""

import logging
from typing import Any

import dagster as dg
from dagster_dbt import DbtCliInvocation
from dagster_dbt.core.dbt_event_iterator import DbtEventIterator

from gaplens.warehouse.dbt_project import published
from gaplens.warehouse.exports import markdown_table

_LINEAGE = "dagster/column_lineage"


def with_lineage(
    context: dg.AssetExecutionContext, invocation: DbtCliInvocation, events: list[Any]
) -> list[Any]:
    """Adds lineage to the events of the published tables. Tracing every model would take several
    times as long as building them."""
    tables = {node["unique_id"] for node in published(dict(invocation.manifest))}
    chosen: list[Any] = []
    others: list[Any] = []
    for event in events:
        is_table = isinstance(event, dg.Output) and event.metadata["unique_id"].value in tables
        (chosen if is_table else others).append(event)
    # dagster-dbt logs a stack trace for each query that it cannot trace. One line replaces them.
    logger = dg.get_dagster_logger()
    logger.addFilter(_is_no_warning)
    try:
        traced: list[Any] = list(DbtEventIterator(iter(chosen), invocation).fetch_column_metadata())
    finally:
        logger.removeFilter(_is_no_warning)
    if names := [e.output_name for e in traced if _LINEAGE not in e.metadata]:
        context.log.info(f"Column lineage could not be traced for {', '.join(names)}.")
    return [*map(_shown, traced), *others]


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
