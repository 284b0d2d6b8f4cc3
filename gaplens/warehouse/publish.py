"""Copies the published tables out of dbt's database, into a closed file with their descriptions."""

from collections.abc import Callable, Iterator
from pathlib import Path

import duckdb
import pyarrow as pa

from gaplens.home import Home
from gaplens.warehouse import CONFIG, Database, Record, caveats, identifier, literal, table_names
from gaplens.warehouse.dbt_project import Manifest, published
from gaplens.warehouse.empty import create_empty

_FOR_OLDER_CLIENTS = {"storage_compatibility_version": "v1.0.0"}
_LISTED = """
    create or replace table table_status as
    select * replace (rows + (table_name = 'table_status')::bigint as rows) from table_status
    union all by name
    select $name as table_name, $rows::bigint as rows
    order by table_name
"""
_COLUMNS = """
    select table_name, list(column_name) from duckdb_columns()
    where database_name = current_database() group by all
"""

FINDINGS = "source.gaplens.published.findings"


def write_warehouse(
    home: Home, manifest: Manifest, path: Path, findings: Callable[[Database], list[Record]]
) -> int:
    """Returns the number of tables. `findings` reads the others, and gives the rows of the last."""
    nodes = published(manifest)
    with duckdb.connect(path, config=CONFIG | _FOR_OLDER_CLIENTS) as database:
        database.execute(f"attach {literal(str(home.build_database))} as build (read_only)")
        database.begin()
        for node in nodes:
            table = identifier(node["name"])
            database.execute(f"create table {table} as from build.main.{table}")
        database.commit()
        # A table of the user's may have the name already, and then keeps it.
        if (last := manifest["sources"][FINDINGS])["name"] not in table_names(database):
            _add(database, last, findings(database))
            nodes = [*nodes, last]
        database.execute(";".join(["begin", *_comments(database, nodes), "commit"]))
        database.execute("detach build")
        database.execute("checkpoint")  # closing would do it too, but hide a full disk
    return len(nodes)


def _add(database: Database, node: Record, rows: list[Record]) -> None:
    create_empty(database, node | {"schema": "main"})
    table = pa.Table.from_pylist(rows).select(list(node["columns"]))
    database.from_arrow(table).insert_into(node["name"])
    database.execute(_LISTED, {"name": node["name"], "rows": len(rows)})


def _comments(database: Database, nodes: list[Record]) -> Iterator[str]:
    def comment(target: str, *texts: str) -> str:
        return f"comment on {target} is {literal(' '.join(' '.join(texts).split()))}"

    warnings, columns = caveats(database), dict(database.execute(_COLUMNS).fetchall())
    for node in nodes:
        table = identifier(node["name"])
        yield comment(f"table {table}", node["description"], *warnings)
        for name in node["columns"].keys() & columns[node["name"]]:
            yield comment(
                f"column {table}.{identifier(name)}", node["columns"][name]["description"]
            )
