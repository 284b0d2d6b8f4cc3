"""Reading the published warehouse. Light to import."""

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
    """dbt's private database, which also has the intermediate models."""
    return open_file(home.build_database)


def open_file(path: Path) -> Database:
    """Attached, since `connect(path)` would share any connection that the caller has to that path,
    and with it the file that a run has since replaced."""
    database = duckdb.connect(config=CONFIG)
    name = identifier(path.stem)
    database.execute(f"attach {literal(str(path))} as {name} (read_only); use {name}")
    return database


def identifier(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def records(database: Database, query: str, *parameters: object) -> list[Record]:
    result = database.execute(query, parameters)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def table_names(database: Database) -> list[str]:
    return [name for (name,) in database.sql("show tables").fetchall()]


def caveats(database: Database) -> list[str]:
    """What must be said wherever this audit's results appear."""
    [summary] = records(database, "select is_synthetic, is_sample from dataset_summary")
    return [SYNTHETIC] * summary["is_synthetic"] + [SAMPLE] * summary["is_sample"]
