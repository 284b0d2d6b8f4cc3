"""dbt, run in this process: it starts at once, and ends when its caller does."""

import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from typing import Any

from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner

from gaplens.base.environment import without_variables
from gaplens.home import Home


def invoke(home: Home, parsed: Any, arguments: Sequence[str], target: str = "target") -> Any:
    folder, output = str(home.dbt), str(home.dbt / target)
    options = ["--project-dir", folder, "--profiles-dir", folder]
    options += ["--target-path", output, "--log-path", output]
    # Results carry dbt's messages. Its log would format every debug line before it dropped it.
    options += ["--log-level=none", "--log-level-file=none", "--no-send-anonymous-usage-stats"]
    for node in parsed.nodes.values() if parsed else []:
        if node.resource_type == "seed":  # it may have been parsed in another home
            node.root_path = folder
    try:
        # Variables in the user's shell are meant for the user's other dbt projects.
        with chdir(folder), without_variables("DBT_"), _interruptible():
            outcome = dbtRunner(parsed).invoke([*arguments, *options])
    finally:
        DuckDBConnectionManager.close_all_connections()
    if outcome.exception:
        raise outcome.exception
    return outcome.result


@contextmanager
def _interruptible() -> Iterator[None]:
    """dbt cancels its query on a KeyboardInterrupt alone, which Dagster's handler does not raise,
    and what then goes wrong as it cleans up would hide the cause."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    signals = []

    def interrupt(number: int, _: object) -> None:
        signals.append(number)
        raise KeyboardInterrupt

    previous = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
    if signals:
        raise KeyboardInterrupt
