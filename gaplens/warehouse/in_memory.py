"""Runs dbt's models in a DuckDB database in memory. This is the only way from Python to the
statistics, and serves `by_group`, `plan`, the gate across homes and the simulations.

The SQL is an audit's own, so the same input gives the same figures.
"""

import glob
import os
import re
import tempfile
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path

import duckdb
import pyarrow as pa

from gaplens.warehouse import CONFIG, Database, identifier, literal
from gaplens.warehouse.compiled import FUNCTION, SEED, SOURCE, relations, sql_name
from gaplens.warehouse.dbt_project import read_seed
from gaplens.warehouse.empty import empty_query, lacks_a_need
from gaplens.warehouse.functions import add_functions

_DATABASE = "build"  # the name that dbt compiles into its SQL


class InMemory:
    """A warehouse that builds each table when it is first needed.

    `given` has tables that take the place of sources or models, by name. Where dbt declares the
    columns, a missing one is null and an extra one is ignored. A source that is not given is empty.
    A path, which may be a pattern, stands for Parquet files that have all columns.
    """

    def __init__(self, given: Mapping[str, pa.Table | Path]) -> None:
        self.database = _connect()
        self._given, self._built = dict(given), set[str]()

    def build(self, *names: str) -> Database:
        """Builds these relations, and whatever they read."""
        for name in names:
            if name not in self._built:
                self._create(name)
                self._built.add(name)
        return self.database

    def execute(self, query: str, parameters: object = None) -> Database:
        return self._ready_for(query).execute(query, parameters)

    def sql(self, query: str) -> duckdb.DuckDBPyRelation:
        return self._ready_for(query).sql(query)

    def reader(self, query: str) -> Database:
        """A new connection for a user's query, which cannot change the tables."""
        database = self._ready_for(query).cursor()
        return database.execute(f"use {_DATABASE}; begin transaction read only")

    def _ready_for(self, query: str) -> Database:
        """Builds the published tables that the query names."""
        known, words = relations(), dict.fromkeys(re.findall(r"\w+", query.lower()))
        return self.build(*(word for word in words if word in known and known[word].is_published))

    def _create(self, name: str) -> None:
        relation = relations()[name]
        if relation.kind == SEED:
            rows = [{key: text or None for key, text in row.items()} for row in read_seed(name)]
            self._load(name, pa.Table.from_pylist(rows))
        elif isinstance(given := self._given.get(name), Path):
            files = f"{glob.escape(str(given.parent))}/{given.name}"
            self.database.execute(
                f"create view {sql_name(name)} as from read_parquet({literal(files)})"
            )
        elif given is not None:
            self._load(name, given)
        elif relation.kind == SOURCE or (relation.columns and self._is_empty(name)):
            self.database.execute(
                f"create view {sql_name(name)} as {empty_query(relation.columns)}"
            )
        else:
            self.build(*relation.parents)
            self.database.execute(_statement(name))

    def _load(self, name: str, table: pa.Table) -> None:
        columns = (
            f"{identifier(column) if column in table.column_names else 'null'}::{data_type} "
            f"as {identifier(column)}"
            for column, data_type in relations()[name].columns.items()
        )
        self.database.register("given", table)
        self.database.execute(
            f"create table {sql_name(name)} as select {', '.join(columns) or '*'} from given"
        )
        self.database.unregister("given")

    def _is_empty(self, name: str) -> bool:
        """Whether the model can have no rows, because a source that it needs has no values."""
        return lacks_a_need(relations()[name].empty_without, self._has_values)

    def _has_values(self, table: str, column: str) -> bool:
        sources = [name for name in self._given if name.endswith(f".{table}")]
        for source in sources:
            query = f"select 1 from {sql_name(source)} where {column} is not null limit 1"
            may_have = isinstance(given := self._given[source], Path) or len(given)
            if may_have and self.build(source).execute(query).fetchall():
                return True
        return False


class _FromEntrance(InMemory):
    """It has no sources, so the only empty models are those of the entrance that were not given."""

    def _is_empty(self, name: str) -> bool:
        return relations()[name].is_entrance


def statistics(given: Mapping[str, pa.Table], wanted: Sequence[str]) -> Database:
    """A database with the `wanted` models, for callers that have observations and no catalog. The
    statistics read only the models tagged `entrance`, so `given` need have no others."""
    return _FromEntrance(given).build(*wanted)


def _connect() -> Database:
    config = CONFIG | {
        "memory_limit": os.environ.get("GAPLENS_MEMORY_LIMIT", "2GB"),
        # DuckDB makes this folder only if it passes that limit, and removes it when it closes.
        "temp_directory": str(Path(tempfile.gettempdir(), f"gaplens-{uuid.uuid4().hex}")),
    }
    database = duckdb.connect(config=config)
    add_functions(database)
    schemas = {name.partition(".")[0] for name in relations() if "." in name}
    database.execute(f"attach ':memory:' as {_DATABASE}; use {_DATABASE}")
    database.execute(";".join(f"create schema {identifier(each)}" for each in schemas))
    return database


def _statement(name: str) -> str:
    relation = relations()[name]
    if relation.kind == FUNCTION:
        signature = f"{sql_name(name)}({relation.parameters})"
        return f"create function {signature} as table ({relation.query}\n)"
    columns = ", ".join(map(identifier, relation.columns)) or "*"  # in the contract's order
    return f"create {relation.kind} {sql_name(name)} as select {columns} from ({relation.query}\n)"
