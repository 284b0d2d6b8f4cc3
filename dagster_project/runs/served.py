"""The graph as the UI loaded it.

Dagster loads the definitions again in each run's own process, and fails before any step if they
have another shape by then. So the server hands its shape down, and the run checks it against the
settings, where it can say what to do.
"""

import json
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import dagster as dg

from dagster_project.graph import Shape, build_assets, shape_of
from dagster_project.runs.watcher import watch
from gaplens.base.errors import InputError
from gaplens.base.files import write_bytes
from gaplens.home import Home
from gaplens.steps import preflight
from gaplens.steps.dependencies import fingerprint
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
                # A mistake that shows here stops the run before any step, and so is shown once.
                preflight.check_outputs_are_free(audit)
                preflight.check_names(audit)
                preflight.check_dataset(audit)
                fingerprint(audit)
                if changed := _changed_shape(audit, shape):
                    raise InputError(
                        f"{changed} have changed, and the UI has not loaded that yet. Wait until "
                        "it has, or press Reload definitions. Then materialize again."
                    )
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
    home.prepare()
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
    if os.environ.get("DAGSTER_HOME") == str(home.dagster) or "DAGSTER_IS_DEV_CLI" in os.environ:
        threading.Thread(target=_watch, args=[home, shape], daemon=True).start()
    return shape


def _watch(home: Home, loaded: Shape) -> None:
    is_set = os.environ.get("DAGSTER_HOME")  # otherwise the checkout's dagster.yaml names the home
    instances = dg.DagsterInstance
    with instances.get() if is_set else instances.local_temp(str(home.dagster)) as instance:
        watch(home, instance, is_loaded=lambda audit: not _changed_shape(audit, loaded))


def _changed_shape(audit: AuditPlan, loaded: Shape) -> str | None:
    """Names what gives the graph another shape than the loaded one, if anything does."""
    now, home = shape_of(audit), audit.home
    if now._replace(manifest={}) != loaded._replace(manifest={}):
        return f"The models in {home.settings_file}"
    if now.manifest["metadata"] != loaded.manifest["metadata"]:
        return f"The files in {home.own_models}, or gaplens's own,"
    return None
