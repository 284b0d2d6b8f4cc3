"""Opens and queries DuckDB files. `gaplens sql` imports this module, so it must stay quick to
import."""

from pathlib import Path
from typing import Any

import duckdb

from gaplens.base.errors import InputError, first_line
from gaplens.home import Home

Database = duckdb.DuckDBPyConnection
Record = dict[str, Any]

SYNTHETIC = (
    "Synthetic data: the pictures, households and countries are made up, and the gap is planted."
)
SAMPLE = (
    "This is a sample. Top-N recall on a sample is not comparable with the full dataset's, "
    "since fewer images compete."
)
CONFIG: dict[str, Any] = {"autoinstall_known_extensions": False}


def open_warehouse(home: Home) -> Database:
    """Opens the home's warehouse read-only, exactly as it is stored. Code that may meet the
    warehouse of an earlier release uses `migration.open_migrated`."""
    if not home.warehouse.exists():
        raise InputError(
            f"There is no warehouse in {home.root}. Make one with `gaplens run CATALOG` or "
            "`gaplens demo`, or point --home at one."
        )
    try:
        return open_file(home.warehouse)
    except duckdb.Error as error:
        raise InputError(
            f"Cannot open {home.warehouse}: {first_line(error)}\n"
            "Close programs that have it open for writing, or build it again with `gaplens run`."
        ) from error


def open_build(home: Home) -> Database:
    """Opens dbt's working database, which also has the intermediate models."""
    return open_file(home.build_database)


def open_file(path: Path) -> Database:
    """Opens a database read-only. It is attached to a new connection, because `connect(path)` would
    reuse any open connection to that path, and so read a file that a run has since replaced."""
    database = duckdb.connect(config=CONFIG)
    name = identifier(path.stem)
    database.execute(f"attach {literal(str(path))} as {name} (read_only); use {name}")
    return database


def identifier(text: str) -> str:
    """Quotes a name for SQL."""
    return '"' + text.replace('"', '""') + '"'


def literal(text: str) -> str:
    """Quotes a string for SQL."""
    return "'" + text.replace("'", "''") + "'"


def records(database: Database, query: str, *parameters: object, **named: object) -> list[Record]:
    """The query's rows as dicts. Parameters fill its `?`, or named ones its `$name`."""
    result = database.execute(query, named or parameters)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def table_names(database: Database) -> list[str]:
    return [name for (name,) in database.sql("show tables").fetchall()]


def caveats(database: Database) -> list[str]:
    """The warnings that must be shown with this audit's results: synthetic data, or a sample."""
    [summary] = records(database, "select is_synthetic, is_sample from dataset_summary")
    applies = {SYNTHETIC: summary["is_synthetic"], SAMPLE: summary["is_sample"]}
    return [caveat for caveat in applies if applies[caveat]]
