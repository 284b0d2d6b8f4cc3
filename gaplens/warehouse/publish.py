"""Writes the warehouse: a copy of the published tables in dbt's database, with their
descriptions."""

from collections.abc import Callable, Iterator
from pathlib import Path

import duckdb
import pyarrow as pa

from gaplens.home import Home
from gaplens.warehouse import CONFIG, Database, Record, caveats, identifier, literal, table_names
from gaplens.warehouse.conditions import publish_results
from gaplens.warehouse.dbt_project import Manifest, published
from gaplens.warehouse.empty import create_empty
from gaplens.warehouse.migration import state_format

_FOR_OLDER_CLIENTS = {"storage_compatibility_version": "v1.0.0"}
_COLUMNS = """
    select table_name, list(column_name) from duckdb_columns()
    where database_name = current_database() and schema_name = 'main' group by all
"""

FINDINGS = "source.gaplens.published.findings"
TABLE_STATUS = "source.gaplens.published.table_status"


def write_warehouse(
    home: Home, manifest: Manifest, path: Path, findings: Callable[[Database], list[Record]]
) -> int:
    """Writes a new warehouse at `path`, and returns its number of tables. The function `findings`
    gets the database with all the other tables, and returns the rows of the table `findings`."""
    nodes = published(manifest)
    with duckdb.connect(path, config=CONFIG | _FOR_OLDER_CLIENTS) as database:
        database.execute(f"attach {literal(str(home.build_database))} as build (read_only)")
        database.begin()
        for node in nodes:
            table = identifier(node["name"])
            database.execute(f"create table {table} as from build.main.{table}")
        publish_results(home, database)
        state_format(database)
        database.commit()
        # If one of the user's own models is named `findings`, it keeps that name.
        if (source := manifest["sources"][FINDINGS])["name"] not in table_names(database):
            _add_table(database, source, findings(database))
            nodes = [*nodes, source]
        status = manifest["sources"][TABLE_STATUS]
        _add_table(database, status, _status(database, nodes, status["name"]))
        nodes = [*nodes, status]
        database.execute(";".join(["begin", *_comments(database, nodes), "commit"]))
        database.execute("detach build")
        database.execute("checkpoint")  # closing does this too, but ignores a full disk
    return len(nodes)


def _add_table(database: Database, node: Record, rows: list[Record]) -> None:
    create_empty(database, node | {"schema": "main"})
    table = pa.Table.from_pylist(rows).select(list(node["columns"]))
    database.from_arrow(table).insert_into(node["name"])


def _status(database: Database, nodes: list[Record], own_name: str) -> list[Record]:
    """The rows of `table_status`, which lists itself too."""
    rows: list[Record] = [{"table_name": own_name, "rows": len(nodes) + 1, "needs": None}]
    for node in nodes:
        name, needs = node["name"], node["config"].get("meta", {}).get("needs")
        count = len(database.sql(f"from {identifier(name)}"))
        rows.append({"table_name": name, "rows": count, "needs": str(needs) if needs else None})
    return sorted(rows, key=lambda row: row["table_name"])


def _comments(database: Database, nodes: list[Record]) -> Iterator[str]:
    """SQL statements that attach dbt's descriptions to the tables and columns."""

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
