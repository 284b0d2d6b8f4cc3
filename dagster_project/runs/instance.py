"""Dagster's storage in the home, shared by the command line and the UI."""

import os
from pathlib import Path

import dagster as dg

from gaplens.base.files import is_plain_file, write_bytes
from gaplens.home import Home
from gaplens.home.work import make_work_folder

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
"""
_QUIET = b"""\
python_logs:
  python_log_level: WARNING
"""


def dagster_home(home: Home) -> Path:
    """Its dagster.yaml is the user's to edit, so only an earlier release's own text is replaced."""
    path = home.dagster / "dagster.yaml"
    make_work_folder(home.work)
    if not os.path.lexists(path) or (is_plain_file(path) and path.read_bytes() == _INSTANCE):
        write_bytes(path, _INSTANCE + _QUIET)
    return home.dagster


def open_instance(home: Home) -> dg.DagsterInstance:
    folder = dagster_home(home)
    event_log = {
        "module": "dagster_project.runs.event_log",
        "class": "KeptOpenEventLog",
        "config": {"base_dir": str(folder / "history" / "runs")},
    }
    return dg.DagsterInstance.local_temp(str(folder), overrides={"event_log_storage": event_log})
