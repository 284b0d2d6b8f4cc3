"""`gaplens sql`: queries from an argument or a pipe, or a shell."""

import json
import re
import sys
from argparse import Namespace
from contextlib import suppress

import duckdb

from gaplens.base.errors import InputError, suggest
from gaplens.cli.interrupts import interrupts_kept
from gaplens.home import Home
from gaplens.warehouse import Database, caveats, open_warehouse, table_names
from gaplens.warehouse.exports import ROUNDED, latex_table, markdown_table, write_csv
from gaplens.warehouse.querying import empty_table_notes, query_error

_HELP = (
    "End a query with ;   .tables lists the tables   .describe TABLE explains one   .quit leaves"
)
_TABLES = """
    select table_name, estimated_size as rows, comment from duckdb_tables()
    where schema_name = 'main' order by all
"""
_COLUMNS = """
    select column_name, data_type, comment from duckdb_columns()
    where schema_name = 'main' and table_name = ?
"""


def sql(arguments: Namespace) -> None:
    with open_warehouse(Home(arguments.home)) as database:
        for caveat in caveats(database):
            print(caveat, file=sys.stderr)
        if arguments.query is None and sys.stdin.isatty():
            _shell(database, arguments.format)
        else:
            with suppress(EOFError):
                _run(database, arguments.query or sys.stdin.read(), arguments.format)


def _run(database: Database, script: str, form: str) -> None:
    """Runs a script of queries and dot commands. Raises EOFError at `.quit`."""
    pending = ""
    try:
        for line in script.splitlines(keepends=True):
            # Inside a query, a line that starts with a dot is a chained call.
            is_between = not pending.strip() or pending.rstrip().endswith(";")
            if is_between and re.match(r"\s*\.[a-z]", line):
                _statements(database, pending, form)
                _show(_dot_command(database, line), form)
                pending = ""
            else:
                pending += line
        _statements(database, pending, form)
    except duckdb.Error as error:
        raise query_error(error) from None


def _statements(database: Database, script: str, form: str) -> None:
    for statement in database.extract_statements(script):
        if (result := database.sql(statement.query)) is not None:
            _show(result, form)
        for note in empty_table_notes(database, statement.query):
            print(note, file=sys.stderr)


def _dot_command(database: Database, line: str) -> duckdb.DuckDBPyRelation:
    match line.strip().rstrip(";").split():
        case [".quit" | ".exit"]:
            raise EOFError
        case [".tables"]:
            return database.sql(_TABLES)
        case [".describe", table]:
            if table not in (names := table_names(database)):
                raise InputError(f"No table is named {table!r}. {suggest(table, names)}")
            return database.sql(_COLUMNS, params=[table])
    raise InputError(_HELP)


def _show(result: duckdb.DuckDBPyRelation, form: str) -> None:
    """Prints a result. CSV and JSON keep every digit, and the formats for people are rounded."""
    if form == "table":
        _rounded(result).show(max_rows=1000, max_width=None if sys.stdout.isatty() else 10_000)
    elif form == "csv":
        write_csv(sys.stdout, result.columns, result.fetchall())
    elif form == "json":
        for row in result.fetchall():
            record = dict(zip(result.columns, row, strict=True))
            print(json.dumps(record, default=str, ensure_ascii=False))
    else:
        laid_out = markdown_table if form == "markdown" else latex_table
        print(laid_out(result.columns, result.fetchall()))


def _rounded(result: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    inexact = [str(kind) in ("DOUBLE", "FLOAT") for kind in result.types]
    columns = [
        duckdb.SQLExpression(ROUNDED.format(f"#{at}") if is_inexact else f"#{at}").alias(name)
        for at, (name, is_inexact) in enumerate(zip(result.columns, inexact, strict=True), 1)
    ]
    return result.select(*columns) if any(inexact) else result


def _shell(database: Database, form: str) -> None:
    with suppress(ImportError):
        import readline  # noqa: F401  # gives input() line editing and history
    print(_HELP)
    script = ""
    while True:
        try:
            script += input("     ...> " if script else "gaplens> ") + "\n"
            if script.strip() and not re.search(r"^\s*\.|;\s*$", script):
                continue
            with interrupts_kept():  # Ctrl-C ends the query, not the shell
                _run(database, script, form)
        except EOFError:
            return
        except (KeyboardInterrupt, InputError) as error:
            print(error)
        script = ""
