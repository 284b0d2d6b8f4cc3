"""Dagster's SQLite event log, with its files kept open for the length of a run.

Dagster's own class makes an engine and opens, syncs and closes a file for each query. No public
setting changes that. This subclass of a private class holds only while pyproject.toml pins Dagster
to one version. The files are the same, so the UI reads them as ever.
"""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any, Self

import sqlalchemy
from dagster._core.storage.event_log import SqliteEventLogStorage


class KeptOpenEventLog(SqliteEventLogStorage):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        self._engines: dict[str, sqlalchemy.Engine] = {}
        super().__init__(*arguments, **options)
        # Dagster asks for each event what the schema has, which no run changes.
        for question in ("has_table", "has_secondary_index", "has_asset_key_col"):
            setattr(self, question, cache(getattr(self, question)))

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> Self:
        return cls(inst_data=inst_data, **config_value)

    def index_connection(self) -> AbstractContextManager[sqlalchemy.Connection]:
        return self.run_connection("index")

    def run_connection(self, run_id: Any = None) -> AbstractContextManager[sqlalchemy.Connection]:
        if run_id not in self._engines:
            with super().run_connection(run_id):  # makes the file and its tables
                engine = sqlalchemy.create_engine(self.conn_string_for_shard(run_id))
            sqlalchemy.event.listen(engine, "connect", _sync_at_checkpoints_only)
            self._engines[run_id] = engine
        return self._engines[run_id].begin()

    def dispose(self) -> None:
        while self._engines:
            self._engines.popitem()[1].dispose()
        super().dispose()


def _sync_at_checkpoints_only(connection: Any, _: object) -> None:
    connection.execute("pragma synchronous = normal")  # with a write-ahead log, this cannot corrupt
