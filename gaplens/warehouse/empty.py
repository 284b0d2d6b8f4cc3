"""Tables that an audit's input leaves without rows. dbt need not build them."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import chdir
from functools import cache
from typing import Any

import duckdb

from gaplens.home import Home
from gaplens.warehouse import CONFIG, Database, identifier
from gaplens.warehouse.dbt_project import Manifest, published
from gaplens.warehouse.own.files import is_own

Node = Mapping[str, Any]


def declared_columns(node: Node) -> dict[str, str]:
    """The type of each column that a model's contract, or a source, declares."""
    return {name: column["data_type"] or "varchar" for name, column in node["columns"].items()}


def empty_query(columns: Mapping[str, str]) -> str:
    """A query with columns of these types, and no rows."""
    nulls = ", ".join(f"null::{kind} as {identifier(name)}" for name, kind in columns.items())
    return f"select {nulls} limit 0"


def create_empty(database: Database, node: Node, kind: str = "table") -> None:
    """Creates a table or view with the node's declared columns."""
    relation = f"{identifier(node['schema'])}.{identifier(node['name'])}"
    query = empty_query(declared_columns(node))
    database.execute(f"create or replace {kind} {relation} as {query}")


def source_location(source: Node) -> str:
    """The SQL with which dbt reads a source's files."""
    return str((source["source_meta"] | source["meta"])["external_location"].format(**source))


def lacks_a_need(empty_without: Iterable[str], has_values: Callable[[str, str], bool]) -> bool:
    """Whether the input lacks something that a model's `empty_without` lists. `has_values` takes a
    source's table and an expression, and says whether that is ever not null."""

    def is_met(need: str) -> bool:
        table, _, column = need.partition(".")
        return has_values(table, column or "1")

    return not all(any(map(is_met, need.split(" or "))) for need in empty_without)


def create_skipped(home: Home, manifest: Manifest, needless: Collection[str]) -> None:
    """Creates, without rows, those of the needless models that something may still read."""
    with duckdb.connect(home.build_database, config=CONFIG) as database:
        database.begin()
        for node in (manifest["nodes"][model] for model in needless):
            if node["config"]["contract"]["enforced"]:
                is_view = node["config"]["materialized"] == "view"  # a table could not replace one
                create_empty(database, node, "view" if is_view else "table")
        database.commit()


def needless_models(home: Home, manifest: Manifest, step: Collection[str]) -> set[str]:
    """Of the models that one dbt run builds: those whose `empty_without` names something that the
    audit lacks, and the private models that only they read. Ephemeral models count in every run."""
    nodes, public = manifest["nodes"], {node["unique_id"] for node in published(manifest)}
    inlined = (key for key, node in nodes.items() if node["config"]["materialized"] == "ephemeral")
    step = {*step, *inlined}
    sources = {each["name"]: each for each in manifest["sources"].values() if not is_own(each)}

    @cache
    def has_values(source: str, column: str) -> bool:
        return _has_values(database, sources[source], column)

    @cache
    def is_needless(model: str) -> bool:
        readers = [nodes[each] for each in manifest["child_map"][model] if each in nodes]
        if model not in step or any(map(is_own, readers)):  # dbt would skip the user's tests too
            return False
        config = nodes[model]["config"]
        is_empty = lacks_a_need(config["meta"].get("empty_without", []), has_values)
        if is_empty and config["contract"]["enforced"]:  # the contract gives the table's columns
            return True
        models = (node["unique_id"] for node in readers if node["resource_type"] == "model")
        return model not in public and all(map(is_needless, models))

    with chdir(home.dbt), duckdb.connect(config=CONFIG) as database:
        return set(filter(is_needless, step))


def _has_values(database: Database, source: Node, column: str) -> bool:
    query = f"select 1 from {source_location(source)} where {column} is not null limit 1"
    try:
        return bool(database.execute(query).fetchall())
    except duckdb.IOException:  # only a part of the graph has run
        return True
