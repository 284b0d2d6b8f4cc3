"""What a user's query is told: why a table is empty, or what went wrong."""

import re

import duckdb

from gaplens.base.errors import InputError
from gaplens.warehouse import Database, records, table_names


def empty_table_notes(database: Database, query: str) -> list[str]:
    """For each empty table that the query reads."""
    if "table_status" not in table_names(database):  # as in format 1
        return []
    words = {word.lower() for word in re.findall(r"\w+", query)}
    return [
        f"{row['table_name']} is empty in this audit."
        + (f" It needs {row['needs']}." if row["needs"] else "")
        for row in records(database, "from table_status where rows = 0")
        if row["table_name"].lower() in words and _reads(database, query, row["table_name"])
    ]


def _reads(database: Database, query: str, table: str) -> bool:
    """A table may share its name with a column."""
    [(tree,)] = database.execute("select json_serialize_sql(?)", [query]).fetchall()
    return f'"table_name":"{table}"'.lower() in tree.lower()


def query_error(error: duckdb.Error) -> InputError:
    if "read-only mode" in str(error):
        hint = "\nThe warehouse is read-only. For a table of your own, put its SQL in HOME/models."
    elif isinstance(error, duckdb.CatalogException):
        hint = "\n`show tables` lists the tables."
    else:
        hint = ""
    return InputError(f"{error}{hint}")
