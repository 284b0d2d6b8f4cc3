"""What the last run was made from and what it said. Light to import, since that is its point."""

import json
import os
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

from gaplens.home import Home
from gaplens.running.request import Request

Stamps = dict[str, str | None]
_PACKAGES = ["gaplens", "dagster_project", "embeddings"]


def summary_if_unchanged(home: Home, request: Request, verbose: bool = False) -> str | None:
    if not (home.last_run.exists() and home.written.owns(home.last_run)):
        return None
    last, now = json.loads(home.last_run.read_bytes()), _request(home, request)
    # The flags that were given then are in the settings now, so they need not be given again.
    is_same = now in (last["request"], last["request"] | {"flags": {}})
    if not (is_same and stamps(last["stamps"]) == last["stamps"]):
        return None
    return str(last["verbose" if verbose else "summary"])


def remember(home: Home, request: Request, inputs: Stamps, summary: str, verbose: str) -> None:
    """`inputs` were stamped before the run read them."""
    from gaplens.base.files import write_bytes

    outputs = [home.warehouse, home.report / "index.html", home.history]
    outputs += [path for path in home.history.glob("*.parquet") if path.exists()]
    outputs += home.written.under(home.report, home.private, home.remedies)
    found = stamps([*outputs, *_code()])
    if all(found.values()):
        record = {"request": _request(home, request), "stamps": inputs | found}
        home.written.claim(home.last_run)
        said = {"summary": summary, "verbose": verbose}
        write_bytes(home.last_run, json.dumps(record | said).encode())


def stamps(paths: Iterable[str | Path]) -> Stamps:
    """A file's stamp changes when it does, and a folder's when a file comes or goes."""
    found: Stamps = {}
    for path in paths:
        try:
            status = os.stat(path)
            found[str(path)] = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
        except (OSError, ValueError):
            found[str(path)] = None
    return found


def _request(home: Home, request: Request) -> dict[str, object]:
    flags = {name: repr(value) for name, value in request._asdict().items() if value}
    flags.pop("functions", None)  # each is known by its entry in `changes`
    return {
        "home": str(home.root),
        **{name: flags.pop(name, None) for name in ("is_demo", "sample")},
        "flags": flags and flags | {"from": os.getcwd()},
        "code": __file__,
        "hub": [os.environ.get(name) for name in ("HF_HOME", "HF_HUB_CACHE")],
    }


def _code() -> Iterator[Path]:
    """gaplens's own files, and the folder that changes when any library is installed."""
    yield Path(sysconfig.get_path("purelib"))
    root = Path(__file__).parents[2]
    # In a checkout the dbt project lies beside the packages; elsewhere that name is dbt's own.
    for name in [*_PACKAGES, *["dbt"] * (root / "dbt" / "dbt_project.yml").exists()]:
        yield from (path for path in (root / name).rglob("*") if "__pycache__" not in path.parts)
