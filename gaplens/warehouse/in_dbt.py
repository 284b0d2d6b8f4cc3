"""What runs in dbt's own process. profiles.yml loads this as a plugin too."""

import os
from collections.abc import Iterator, Mapping, Sequence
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
from dbt.parser.manifest import extended_mashumaro_encoder, extended_mashumuro_decoder
from dbt_common.exceptions import DbtBaseException

from gaplens.warehouse import identifier
from gaplens.warehouse.outcomes import PREVIEW_ROWS, DbtError, Glimpse, Outcome


class Plugin(BasePlugin):
    """No other process can read the database while dbt builds it."""

    database: ClassVar[duckdb.DuckDBPyConnection]

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        Plugin.database = conn


@lru_cache(maxsize=2)
def unpacked(project: bytes) -> Manifest:
    manifest = Manifest.from_msgpack(project, decoder=extended_mashumuro_decoder)
    manifest.build_flat_graph()
    return manifest


def parse(folder: str, arguments: Sequence[str], variables: Mapping[str, str]) -> bytes:
    return _invoke(dbtRunner(), folder, arguments, variables).to_msgpack(extended_mashumaro_encoder)


def run(
    folder: str, arguments: Sequence[str], variables: Mapping[str, str], project: bytes
) -> Iterator[Outcome]:
    """Each node as dbt finishes it."""
    manifest = unpacked(project)
    for node in manifest.nodes.values():
        if node.resource_type == "seed":  # it may have been parsed in another home
            node.root_path = folder
    finished: SimpleQueue[Any] = SimpleQueue()
    runner = dbtRunner(manifest, [lambda e: e.info.name == "NodeFinished" and finished.put(e.data)])
    try:
        with ThreadPoolExecutor(1) as thread:
            invoked = thread.submit(_invoke, runner, folder, arguments, variables)
            invoked.add_done_callback(lambda _: finished.put(None))
            while (event := finished.get()) is not None:
                yield _outcome(manifest, event)
        invoked.result()
    finally:
        DuckDBConnectionManager.close_all_connections()


def _invoke(
    runner: dbtRunner, folder: str, arguments: Sequence[str], variables: Mapping[str, str]
) -> Any:
    os.environ.clear()
    os.environ.update(variables)
    with chdir(folder):
        invoked = runner.invoke(list(arguments))
    if isinstance(invoked.exception, DbtBaseException):
        raise DbtError(str(invoked.exception))
    if invoked.exception:
        raise invoked.exception
    return invoked.result


def _outcome(manifest: Manifest, event: Any) -> Outcome:
    key, result = event.node_info.unique_id, event.run_result
    node: Any = manifest.nodes.get(key) or manifest.unit_tests[key]
    kind = getattr(node, "test_metadata", None)
    return Outcome(
        key,
        node.name,
        node.original_file_path,
        result.status,
        result.message,
        result.num_failures,
        getattr(node, "column_name", None) or (kind and kind.name),
        node.compiled_code if node.resource_type == "test" else None,
        _glimpse(node) if result.status == "success" else None,
    )


def _glimpse(node: Any) -> Glimpse | None:
    name = identifier(node.name)
    # A function has no columns, and `docs generate` builds nothing.
    with suppress(duckdb.CatalogException, duckdb.IOException), Plugin.database.cursor() as cursor:
        table = cursor.sql(f"from {name}")
        columns = [*zip(table.columns, map(str, table.types), strict=True)]
        if node.config.materialized == "view":  # its rows would have to be computed
            return Glimpse(columns)
        [(rows,)] = cursor.execute(f"select count(*) from {name}").fetchall()
        return Glimpse(columns, rows, table.limit(PREVIEW_ROWS).to_arrow_table() if rows else None)
    return None
