"""The graph as the UI loaded it.

Dagster loads the definitions again in each run's own process, and fails before any step if they
have another shape by then. So the server hands its shape down, and the run checks it against the
settings, where it can say what to do.
"""

import json
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import dagster as dg

from dagster_project.assets.given import report_changes
from dagster_project.graph import Shape, build_assets, shape_of
from gaplens.base.errors import InputError
from gaplens.base.files import write_bytes
from gaplens.home import Home
from gaplens.steps.plan import AuditPlan
from gaplens.steps.settings import Dataset, Settings, load_settings

# The variable that has the path of a server's saved shape.
_HANDED_DOWN = "GAPLENS_SHAPE_FROM_{pid}"
_SERVERS = 5  # the most servers that may show one home at a time


class CannotStart(dg.DagsterError, InputError):
    """An error in the audit's resource. Dagster would hide any other class behind its own."""


def served_definitions(home: Home) -> dg.Definitions:
    """The definitions for the UI. Each run locks the home and reads the settings again."""
    inherited = os.environ.get(_HANDED_DOWN.format(pid=os.getppid()))
    shape = Shape(*json.loads(Path(inherited).read_bytes())) if inherited else _load(home)

    @dg.resource
    def current_audit() -> Iterator[AuditPlan]:
        with ExitStack() as run:
            try:
                run.enter_context(home.locked())
                audit = AuditPlan(home, load_settings(home.settings_file))
                _require_shape(audit, shape)
            except InputError as error:
                raise CannotStart(str(error)) from None
            yield audit

    return dg.Definitions(
        assets=build_assets(shape, is_watched=True),
        resources={"audit": current_audit},
        # One process: imports cost seconds, and the steps share loaded models.
        executor=dg.in_process_executor,
    )


def _load(home: Home) -> Shape:
    """Works out the graph's shape, and saves it for the processes that run it."""
    # A home without settings still shows the graph; a run then says how to start an audit.
    blank = Settings(dataset=Dataset(catalog=["catalog.csv"]))
    audit = AuditPlan(
        home, load_settings(home.settings_file) if home.settings_file.exists() else blank
    )
    shape, path = shape_of(audit), home.dagster / "shapes" / f"{os.getpid()}.json"
    write_bytes(path, json.dumps(shape).encode())
    for old in sorted(path.parent.glob("*.json"), key=os.path.getmtime)[:-_SERVERS]:
        old.unlink()
    os.environ[_HANDED_DOWN.format(pid=os.getpid())] = str(path)
    if os.environ.get("DAGSTER_HOME") == str(home.dagster):
        # In a thread, since reading a large catalog would delay the UI.
        threading.Thread(target=_mark_changes, args=[audit], daemon=True).start()
    return shape


def _mark_changes(audit: AuditPlan) -> None:
    # Bad input is ignored here, since the next run reports it.
    with suppress(InputError), dg.DagsterInstance.from_config(str(audit.home.dagster)) as instance:
        report_changes(audit, instance)


def _require_shape(audit: AuditPlan, loaded: Shape) -> None:
    now, home = shape_of(audit), audit.home
    if now._replace(manifest={}) != loaded._replace(manifest={}):
        changed = f"The models in {home.settings_file}"
    elif now.manifest["metadata"] != loaded.manifest["metadata"]:
        changed = f"The files in {home.own_models}, or gaplens's own,"
    else:
        return
    raise InputError(f"{changed} have changed. Press Reload definitions, and materialize again.")
