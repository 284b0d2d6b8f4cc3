"""Shows an edit in an open Dagster UI: it marks the assets as stale, and reloads the definitions if
the edit added or removed an asset."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import dagster as dg
import psutil
import requests

from dagster_project.assets.given import report_change
from gaplens.base.errors import InputError
from gaplens.home import Home
from gaplens.home.state import read_state, stamps
from gaplens.steps.dependencies import content_hash, digest, first_change, named_paths
from gaplens.steps.plan import AuditPlan
from gaplens.steps.settings import load_settings

_SECONDS = 1  # between two looks at the files
_LOOPBACK = ("127.0.0.1", "0.0.0.0")
_RELOAD = {"query": "mutation { reloadWorkspace { __typename } }"}


def watch(home: Home, instance: dg.DagsterInstance, is_loaded: Callable[[AuditPlan], bool]) -> None:
    """Checks the sizes and times of the input files every second. After an edit it waits until they
    are the same twice in a row, so that it reads no half-saved file. It returns once the UI has
    reloaded its definitions, because that starts a new process with a watcher of its own."""
    handled, previous, is_stale = None, None, True
    while True:
        # The state file changes during a run. A run that began before an edit uses the old inputs,
        # so its assets must be marked as stale again.
        now = stamps(_inputs(home)), stamps([home.state])
        if now == previous and now != handled:
            if is_stale or not handled or now[0] != handled[0]:
                try:
                    is_stale = mark_stale(home, instance)
                    with suppress(InputError):  # the next run reports a mistake
                        if not is_loaded(_audit(home)) and _reload():
                            return
                except Exception as error:  # the watcher must outlive a half-written file
                    dg.get_dagster_logger().warning(f"Cannot follow {home.root}: {error!r}")
            handled = now
        previous = now
        time.sleep(_SECONDS)


def mark_stale(home: Home, instance: dg.DagsterInstance) -> bool:
    """Marks every asset as stale if an input is not as the last run saw it, and says if it did."""
    made = read_state(home.state).assets
    try:
        audit = _audit(home)
        if not (name := first_change(audit)):
            return False
        # Each new version marks every asset as stale. After an edit to SQL the user may rebuild
        # only some assets, so the version must not change again as those are made.
        version = digest(content_hash(audit, name), None if name == "SQL" else made)
        report_change(instance, f"The {name} changed since the last run.", version)
    except InputError:
        report_change(instance, "The inputs have a mistake, which a run will show.", digest(made))
    return True


def _audit(home: Home) -> AuditPlan:
    return AuditPlan(home, load_settings(home.settings_file))


def _inputs(home: Home) -> list[Path]:
    """The settings, the files and folders that they name, and the user's SQL."""
    paths = [home.settings_file]
    with suppress(InputError, OSError):
        paths += home.own_models.rglob("*")
        paths += named_paths(load_settings(home.settings_file), home.root)
    return paths


def _reload() -> bool:
    """Asks the UI to load the definitions again. Returns False if its address is not known."""
    if not (port := _webserver_port()):
        return False
    with requests.Session() as session:
        session.trust_env = False  # no proxy
        session.post(f"http://127.0.0.1:{port}/graphql", json=_RELOAD).raise_for_status()
    return True


def _webserver_port() -> int | None:
    """The port of the Dagster web server that loaded this code. Dagster does not pass it on, so
    this finds the server's process: our parent under `gaplens ui`, or our parent's sibling under
    `dagster dev`."""
    parent, *above = psutil.Process().parents()[:2]
    siblings = [child for each in above if "dev" in each.cmdline() for child in each.children()]
    for process in [parent, *siblings]:
        if "dagster_webserver" in process.cmdline():
            for socket in process.net_connections("tcp4"):
                if socket.status == psutil.CONN_LISTEN and socket.laddr.ip in _LOOPBACK:
                    return int(socket.laddr.port)
    return None
