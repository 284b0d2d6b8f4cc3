"""Dagster's storage in the home, shared by the command line and the UI."""

import os
from pathlib import Path

import dagster as dg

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


def open_instance(home: Home) -> dg.DagsterInstance:
    return dg.DagsterInstance.local_temp(str(dagster_home(home)))
