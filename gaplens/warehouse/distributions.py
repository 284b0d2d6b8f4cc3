"""A dbt plugin that adds probability distributions to DuckDB. profiles.yml loads it."""

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin

from gaplens.warehouse.functions import add_functions


class Plugin(BasePlugin):
    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        add_functions(conn)
