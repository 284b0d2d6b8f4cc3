"""Tables that an audit's input leaves without rows. dbt need not build them."""

from collections.abc import Collection, Mapping
from contextlib import chdir
from functools import cache
from typing import Any

import duckdb

from gaplens.home import Home
from gaplens.warehouse import CONFIG, Database, identifier
from gaplens.warehouse.dbt_project import Manifest, published
from gaplens.warehouse.own.files import is_own

Node = Mapping[str, Any]


def create_empty(database: Database, node: Node) -> list[tuple[str, str]]:
    """A table with the columns that a model's contract, or a source, declares. Returns their names
    and types."""
    columns = [(name, column["data_type"] or "varchar") for name, column in node["columns"].items()]
    types = (f"{identifier(name)} {kind}" for name, kind in columns)
    table = f"{identifier(node['schema'])}.{identifier(node['name'])}"
    database.execute(f"create or replace table {table} ({', '.join(types)})")
    return columns


def needless_models(home: Home, manifest: Manifest, step: Collection[str]) -> set[str]:
    """Of the models that one dbt run builds: the tables whose `empty_without` names something that
    the audit lacks, and the private models that only they read."""
    nodes, public = manifest["nodes"], {node["unique_id"] for node in published(manifest)}
    sources = {each["name"]: each for each in manifest["sources"].values() if not is_own(each)}

    @cache
    def has_values(name: str) -> bool:
        source, _, column = name.partition(".")
        return _has_values(database, sources[source], column)

    @cache
    def is_needless(model: str) -> bool:
        readers = [nodes[each] for each in manifest["child_map"][model] if each in nodes]
        if model not in step or any(map(is_own, readers)):  # dbt would skip the user's tests too
            return False
        if model in public:
            needs = nodes[model]["config"]["meta"].get("empty_without", [])
            return not all(any(map(has_values, need.split(" or "))) for need in needs)
        models = {node["unique_id"] for node in readers if node["resource_type"] == "model"}
        # table_status waits for every model, but reads only the public ones.
        return all(map(is_needless, models - {"model.gaplens.table_status"}))

    with chdir(home.dbt), duckdb.connect(config=CONFIG) as database:
        return set(filter(is_needless, step))


def _has_values(database: Database, source: Node, column: str) -> bool:
    location = (source["source_meta"] | source["meta"])["external_location"].format(**source)
    query = f"select 1 from {location} where {column or 1} is not null limit 1"
    try:
        return bool(database.execute(query).fetchall())
    except duckdb.IOException:  # only a part of the graph has run
        return True
