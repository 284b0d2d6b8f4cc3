"""Runs `dbt build` through dagster-dbt, with dbt's lines in the run's log."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any

import dagster as dg
from dagster_dbt import DbtCliResource

from dagster_project.assets.lineage import with_lineage
from gaplens.base.environment import without_variables
from gaplens.home import Home
from gaplens.warehouse.dbt_runs import (
    FOREIGN_VARIABLES,
    OPTIONS,
    RESULTS,
    Failure,
    dbt_executable,
    failures,
)

_KILLED = -9


def dbt_build(
    context: dg.AssetExecutionContext, home: Home, excluded: Iterable[str], is_watched: bool
) -> tuple[list[Any], list[Failure]]:
    """Builds the step's selection without the `excluded` nodes, and returns dagster-dbt's events
    and what failed. A run that `is_watched` in the UI logs each line at once, and records column
    lineage. Both take time that the command does not spend."""
    dbt = DbtCliResource(home.dbt, dbt_executable=dbt_executable())
    arguments = ["build", *OPTIONS, "--exclude", " ".join(excluded)]
    (home.dbt / RESULTS).unlink(missing_ok=True)
    invocation = None
    try:
        with without_variables(FOREIGN_VARIABLES), _interrupts_deferred():
            invocation = dbt.cli(
                arguments, context=context, target_path=Path("target"), raise_on_error=False
            )
        with _printed_to(context.log.info, at_once=is_watched):
            events: list[Any] = list(invocation.stream())
    finally:
        if invocation:
            invocation.process.kill()
    if invocation.process.wait() == _KILLED:
        raise RuntimeError(
            "dbt's process was killed. If the system stopped it for want of memory, set "
            "GAPLENS_MEMORY_LIMIT lower than it is, such as 1GB."
        )
    if not (failed := failures(home)) and (error := invocation.get_error()):
        raise error
    if is_watched and not failed:
        events = with_lineage(context, invocation, events)
    return events, failed


@contextmanager
def _printed_to(log: Callable[[str], object], at_once: bool) -> Iterator[None]:
    """dagster-dbt prints dbt's lines, and flushes after each. This logs them instead."""

    class Lines(StringIO):
        def flush(self) -> None:
            if at_once:
                self.log()

        def log(self) -> None:
            if text := self.getvalue().strip():
                log(text)
            self.truncate(self.seek(0))

    with redirect_stdout(Lines()) as lines:
        try:
            yield
        finally:
            lines.log()


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """Holds back Ctrl-C until the block ends. dagster-dbt would swallow it as it starts dbt."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    heard: list[object] = []
    previous = signal.signal(signal.SIGINT, lambda *received: heard.append(received))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
    if heard:
        signal.raise_signal(signal.SIGINT)
