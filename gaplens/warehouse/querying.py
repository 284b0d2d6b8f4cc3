"""Messages for a user's own SQL query: why a table is empty, or why the query failed."""

import re

import duckdb

from gaplens.base.errors import InputError
from gaplens.warehouse import Database, records, table_names


def empty_table_notes(database: Database, query: str) -> list[str]:
    """A note for each empty table that the query reads, with the input that would fill it."""
    if "table_status" not in table_names(database):  # users query any warehouse as it is stored
        return []
    words = {word.lower() for word in re.findall(r"\w+", query)}
    return [
        f"{row['table_name']} is empty in this audit."
        + (f" It needs {row['needs']}." if row["needs"] else "")
        for row in records(database, "from table_status where rows = 0")
        if row["table_name"].lower() in words and _reads(database, query, row["table_name"])
    ]


def _reads(database: Database, query: str, table: str) -> bool:
    """Whether the query reads this table, and not just a column of the same name."""
    [(tree,)] = database.execute("select json_serialize_sql(?)", [query]).fetchall()
    return f'"table_name":"{table}"'.lower() in tree.lower()


def query_error(error: duckdb.Error) -> InputError:
    """DuckDB's error as an InputError, with a hint where one helps."""
    if "read-only mode" in str(error):
        hint = "\nThe warehouse is read-only. For a table of your own, put its SQL in HOME/models."
    elif isinstance(error, duckdb.CatalogException):
        hint = "\n`show tables` lists the tables."
    else:
        hint = ""
    return InputError(f"{error}{hint}")
