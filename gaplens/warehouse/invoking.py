"""dbt runs in a process of its own, which serves every run of this one.

It takes seconds to import and keeps one core busy, and so does Dagster. Apart, dbt starts while the
inputs are read, and Dagster records each model while dbt builds the next.
"""

import atexit
import os
from collections.abc import Callable, Generator, Iterable
from importlib import import_module
from threading import Lock, local
from typing import Any

from gaplens.base.processes import Helper, HelperEnded
from gaplens.home import Home
from gaplens.warehouse.dbt_messages import Invocation, Outcome

_IN_DBT = "gaplens.warehouse.in_dbt"
_started: dict[int, Helper] = {}  # by process, since a forked one needs its own
_starting = Lock()
_this_thread = local()
_KILLED = -9


def start_dbt() -> Helper:
    """Returns at once."""
    with _starting:
        if not ((helper := _started.get(os.getpid())) and helper.is_alive):
            helper = _started[os.getpid()] = Helper(_IN_DBT, "gaplens.warehouse.distributions")
    return helper


@atexit.register
def _end_dbt() -> None:
    if helper := _started.get(os.getpid()):
        helper.end()


def warm_up(home: Home, project: bytes) -> None:
    asked = invocation(home, "parse", "--no-write-json")
    start_dbt().prepare(lambda: _in_dbt().warm_up(asked, project))


def invoke_parse(asked: Invocation) -> None:
    """dbt leaves the project, as `invoke` takes it, in its file for partial parsing."""
    list(_streamed(lambda: [_in_dbt().parse(asked)]))


def invoke(asked: Invocation, project: bytes) -> Generator[Outcome]:
    """Each node's outcome as dbt comes to it, whether it passed or not."""
    _this_thread.outcomes = _streamed(lambda: _in_dbt().run(asked, project))
    return _this_thread.outcomes


def stop_unfinished_command() -> None:
    """Dagster does not close a step that Ctrl-C has left, so its dbt would go on writing."""
    if outcomes := getattr(_this_thread, "outcomes", None):
        outcomes.close()


def _streamed(function: Callable[[], Iterable[Any]]) -> Generator[Any]:
    try:
        yield from start_dbt().stream(function)
    except HelperEnded as ended:
        if ended.status != _KILLED:
            raise HelperEnded(f"dbt stopped. {ended}") from None
        raise HelperEnded(
            "dbt's process was killed. If the system stopped it for want of memory, set "
            "GAPLENS_MEMORY_LIMIT lower than it is, such as 1GB."
        ) from None


def invocation(home: Home, *arguments: str, target: str = "target") -> Invocation:
    folder, output = str(home.dbt), str(home.dbt / target)
    options = ["--project-dir", folder, "--profiles-dir", folder]
    options += ["--target-path", output, "--log-path", output]
    # Outcomes carry dbt's messages. Its log would format every debug line before it dropped it.
    options += ["--log-level=none", "--log-level-file=none", "--no-send-anonymous-usage-stats"]
    # Those of dbt in the user's shell are meant for the user's other dbt projects.
    variables = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
    return Invocation(folder, [*arguments, *options], variables)


def _in_dbt() -> Any:
    return import_module(_IN_DBT)
