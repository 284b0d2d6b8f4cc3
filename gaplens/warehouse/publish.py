"""Copies the published tables out of dbt's database, into a closed file with their descriptions."""

from pathlib import Path

import duckdb

from gaplens.home import Home
from gaplens.warehouse import CONFIG, Database, caveats, identifier, literal
from gaplens.warehouse.dbt_project import Manifest, published

_FOR_OLDER_CLIENTS = {"storage_compatibility_version": "v1.0.0"}


def write_warehouse(home: Home, manifest: Manifest, path: Path) -> int:
    """Returns the number of tables."""
    nodes = published(manifest)
    with duckdb.connect(path, config=CONFIG | _FOR_OLDER_CLIENTS) as database:
        database.execute(f"attach {literal(str(home.build_database))} as build (read_only)")
        database.begin()
        for node in nodes:
            table = identifier(node["name"])
            database.execute(f"create table {table} as from build.main.{table}")
            for name in database.table(table).columns:
                if column := node["columns"].get(name):
                    _comment(database, f"column {table}.{identifier(name)}", column["description"])
        warnings = caveats(database)
        for node in nodes:
            description = " ".join([node["description"].strip(), *warnings])
            _comment(database, f"table {identifier(node['name'])}", description)
        database.commit()
        database.execute("detach build")
        database.execute("checkpoint")  # closing would do it too, but hide a full disk
    return len(nodes)


def _comment(database: Database, target: str, text: str) -> None:
    database.execute(f"comment on {target} is {literal(' '.join(text.split()))}")
