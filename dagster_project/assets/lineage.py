"""Column lineage, which dagster-dbt works out from the compiled SQL."""

import logging
from typing import Any

import dagster as dg
from dagster_dbt import DbtCliInvocation
from dagster_dbt.core.dbt_event_iterator import DbtEventIterator

from dagster_project.assets.dbt_translator import Node
from gaplens.warehouse.dbt_project import published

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
        traced = list(DbtEventIterator(iter(chosen), invocation).fetch_column_metadata())
    finally:
        logger.removeFilter(_is_no_warning)
    if names := [e.output_name for e in traced if _LINEAGE not in e.metadata]:
        context.log.info(f"Column lineage could not be traced for {', '.join(names)}.")
    return [*traced, *others]


def column_descriptions(node: Node, built: dg.Output[None]) -> dict[str, str]:
    """Each column's description, followed by the columns that it is made from. Dagster's
    open-source UI stores lineage, but has no view of it."""
    about = {name: column["description"] for name, column in node["columns"].items()}
    lineage = built.metadata.get(_LINEAGE)
    for name, parents in lineage.value.deps_by_column.items() if lineage else []:
        if names := sorted(f"`{each.asset_key.path[-1]}.{each.column_name}`" for each in parents):
            about[name] = f"{about.get(name, '').strip()} Made from {', '.join(names)}.".strip()
    return about


def _is_no_warning(record: logging.LogRecord) -> bool:
    return record.levelno != logging.WARNING
