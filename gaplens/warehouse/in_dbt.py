"""What runs in dbt's own process. profiles.yml loads this as a plugin too."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, suppress
from functools import lru_cache
from queue import SimpleQueue
from typing import Any, ClassVar

import duckdb
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.cli.main import dbtRunner
from dbt.contracts.graph.manifest import Manifest
from dbt.parser.manifest import extended_mashumuro_decoder
from dbt_common.exceptions import DbtBaseException

from gaplens.warehouse import identifier
from gaplens.warehouse.dbt_messages import PREVIEW_ROWS, DbtError, Glimpse, Invocation, Outcome

_CHOSEN = "chosen_by_gaplens"


class Plugin(BasePlugin):
    """The way to dbt's own connection. No other can read the database while dbt builds it."""

    database: ClassVar[duckdb.DuckDBPyConnection]

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        Plugin.database = conn


@lru_cache(maxsize=2)
def _unpacked(project: bytes) -> Manifest:
    manifest = Manifest.from_msgpack(project, decoder=extended_mashumuro_decoder)
    manifest.build_flat_graph()
    return manifest


def warm_up(asked: Invocation, project: bytes) -> None:
    """Loads the project, and pays what only a first command costs. Given the project, `dbt parse`
    does nothing else."""
    if not _unpacked.cache_info().currsize:
        _invoke(dbtRunner(_unpacked(project)), asked)


def parse(asked: Invocation) -> None:
    _invoke(dbtRunner(), asked)


def run(asked: Invocation, project: bytes) -> Iterator[Outcome]:
    """Each node as dbt finishes it."""
    manifest = _unpacked(project)
    for key, node in manifest.nodes.items():
        # dbt would search the whole project for each name, and does so once for a tag.
        node.tags = [tag for tag in node.tags if tag != _CHOSEN]
        node.tags += [_CHOSEN] * (key in (asked.only or ()))
        if node.resource_type == "seed":  # it may have been parsed in another home
            node.root_path = asked.folder
        else:  # otherwise dbt inlines the ephemeral models only in this process's first run
            node.extra_ctes, node.extra_ctes_injected = [], False
    if asked.only is not None:
        asked.arguments.extend(["--select", f"tag:{_CHOSEN}", "--indirect-selection=empty"])
    finished: SimpleQueue[Any] = SimpleQueue()
    heard = set()

    def hear(event: Any) -> None:
        if event.info.name == "NodeFinished":
            finished.put(event.data)

    try:
        with ThreadPoolExecutor(1) as thread:
            invoked = thread.submit(_invoke, dbtRunner(manifest, [hear]), asked)
            invoked.add_done_callback(lambda _: finished.put(None))
            while (event := finished.get()) is not None:
                key, result = event.node_info.unique_id, event.run_result
                heard.add(key)
                ran = manifest.nodes.get(key) or manifest.unit_tests[key]
                yield _outcome(ran, result.status, result.message, result.num_failures)
        # A node whose thread met an error outside the node's own work has no event.
        for each in getattr(invoked.result(), "results", []):
            if each.node.unique_id not in heard:
                yield _outcome(each.node, str(each.status), each.message or "", each.failures or 0)
    finally:
        DuckDBConnectionManager.close_all_connections()


def _invoke(runner: dbtRunner, asked: Invocation) -> Any:
    os.environ.clear()
    os.environ.update(asked.variables)
    with chdir(asked.folder):
        invoked = runner.invoke(asked.arguments)
    if isinstance(invoked.exception, DbtBaseException):
        raise DbtError(str(invoked.exception))
    if invoked.exception:
        raise invoked.exception
    return invoked.result


def _outcome(node: Any, status: str, message: str, failures: int) -> Outcome:
    kind = getattr(node, "test_metadata", None)
    return Outcome(
        node.unique_id,
        node.name,
        node.original_file_path,
        status,
        message,
        failures,
        getattr(node, "column_name", None) or (kind and kind.name),
        node.compiled_code if node.resource_type == "test" else None,
        _glimpse(node) if status == "success" else None,
    )


def _glimpse(node: Any) -> Glimpse | None:
    """A view's rows would have to be computed, so it gives only its columns."""
    if (kind := node.config.materialized) == "table_function":
        return None
    name = identifier(node.name)
    # `docs generate` builds nothing, and a view's paths hold only while dbt runs.
    with suppress(duckdb.CatalogException, duckdb.IOException), Plugin.database.cursor() as cursor:
        first = cursor.sql(f"from {name} limit {PREVIEW_ROWS}")
        columns = [*zip(first.columns, map(str, first.types), strict=True)]
        if kind == "view":
            return Glimpse(columns)
        [(rows,)] = cursor.execute(f"select count(*) from {name}").fetchall()
        return Glimpse(columns, rows, first.to_arrow_table() if rows else None)
    return None
