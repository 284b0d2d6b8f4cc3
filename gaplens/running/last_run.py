"""The summary of the last run, for a rerun in which nothing has changed. This module is quick to
import, so that such a rerun is instant."""

import os

from gaplens.home import Home
from gaplens.home.state import Stamps, changing_state, read_state, stamps
from gaplens.running.request import Request


def summary_if_unchanged(home: Home, request: Request, verbose: bool = False) -> str | None:
    """Returns None unless the last run had this request, and none of its files has changed."""
    last, now = read_state(home.state).finished_run, _describe(home, request)
    # The flags that were given then are in the settings now, so they need not be given again.
    if not last or now not in (last["request"], last["request"] | {"flags": {}}):
        return None
    if stamps(last["stamps"]) != last["stamps"]:
        return None
    return str(last["verbose" if verbose else "summary"])


def remember(home: Home, request: Request, inputs: Stamps, summary: str, verbose: str) -> None:
    """Records a finished run. `inputs` are the stamps of its dependencies from before it ran."""
    paths = [home.warehouse, home.report / "index.html", home.history]
    paths += [path for path in home.history.glob("*.parquet") if path.exists()]
    outputs = stamps([*paths, *home.written.under(home.report, home.private, home.remedies)])
    if all(outputs.values()):
        with changing_state(home.state) as state:
            state.finished_run = {
                "request": _describe(home, request),
                "stamps": inputs | outputs,
                "summary": summary,
                "verbose": verbose,
            }


def _describe(home: Home, request: Request) -> dict[str, object]:
    """The request as JSON, with the surroundings that decide which files a run reads."""
    flags = {name: repr(value) for name, value in request._asdict().items() if value}
    flags.pop("functions", None)  # each one also has an entry in `changes`
    return {
        "home": str(home.root),
        **{name: flags.pop(name, None) for name in ("is_demo", "sample")},
        "flags": flags and flags | {"from": os.getcwd()},  # a path in a flag may be relative
        "code": __file__,
        "hub": [os.environ.get(name) for name in ("HF_HOME", "HF_HUB_CACHE")],
    }
