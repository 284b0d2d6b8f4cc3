"""Dagster's storage in the home, shared by the command line and the UI."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import dagster as dg
import sqlalchemy

from gaplens.base.files import write_bytes
from gaplens.home import Home

_INSTANCE = b"""\
telemetry:
  enabled: false
nux:
  enabled: false
# Runs start at once, with no daemon; the home's lock keeps them apart.
run_coordinator:
  module: dagster.core.run_coordinator
  class: DefaultRunCoordinator
compute_logs:
  module: dagster.core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
python_logs:
  python_log_level: INFO
"""


def dagster_home(home: Home) -> Path:
    """Returns Dagster's folder. The user may edit its dagster.yaml, so that is never replaced."""
    home.prepare()
    path = home.dagster / "dagster.yaml"
    if not os.path.lexists(path):
        write_bytes(path, _INSTANCE)
    return home.dagster


@contextmanager
def open_instance(home: Home) -> Iterator[dg.DagsterInstance]:
    folder = dagster_home(home)
    with sqlite_tuned(folder), dg.DagsterInstance.local_temp(str(folder)) as instance:
        yield instance


@contextmanager
def sqlite_tuned(folder: Path) -> Iterator[None]:
    """Makes writing to the SQLite files in `folder` quick, through SQLAlchemy's own hook.

    Dagster opens a connection for each of a run's events. SQLite would sync each one to disk, and
    then rewrite the file as its last connection closes. With a write-ahead log, syncing less often
    cannot corrupt the file.
    """
    kept_open: dict[str, sqlite3.Connection] = {}

    def tune(connection: Any, _: object) -> None:
        if isinstance(connection, sqlite3.Connection):
            file = connection.execute("pragma database_list").fetchone()[2]
            if Path(file).is_relative_to(folder):
                connection.execute("pragma synchronous = normal")
                if file not in kept_open:
                    kept_open[file] = sqlite3.connect(file, check_same_thread=False)
                kept_open[file].execute("pragma schema_version").fetchall()  # joins the log

    sqlalchemy.event.listen(sqlalchemy.Engine, "connect", tune)
    try:
        yield
    finally:
        sqlalchemy.event.remove(sqlalchemy.Engine, "connect", tune)
        for connection in kept_open.values():
            connection.close()
