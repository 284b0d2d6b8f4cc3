"""The home's own copy of the dbt project, so that nothing is written beside the installed code."""

import csv
import hashlib
import json
import shutil
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock

from gaplens.base.files import write_bytes
from gaplens.home import Home
from gaplens.warehouse.own.files import write_in_project

_PACKAGE = Path(__file__).parents[2] / "dagster_project"
# In a wheel the project sits inside that package; in a checkout, beside it.
PACKAGED_PROJECT = _PACKAGE / "dbt" if (_PACKAGE / "dbt").is_dir() else _PACKAGE.parent / "dbt"
_PARTS = ["dbt_project.yml", "profiles.yml", "macros", "models", "seeds", "tests"]
# dbt cannot `ref` a folder, so each of these vars lists the models whose files match its patterns.
_LISTED = {
    "metric_models": ["models/**/metrics/*.sql"],
    "aggregation_models": ["models/**/aggregations/*.sql"],
    "last_models": ["models/**/marts/**/*.sql", "models/paper/**/*.sql"],
    "task_units": ["models/tasks/*/*_units.sql"],
    "task_measures": ["models/tasks/*/*_measures.sql"],
    "task_notes": ["models/tasks/*/*_notes.sql"],
}

Manifest = dict[str, Any]


def project_files() -> dict[str, bytes]:
    """The content of each file of the project as dbt gets it, by its relative path."""
    parts = [PACKAGED_PROJECT / part for part in _PARTS]
    files = sorted(file for part in parts for file in [part, *part.rglob("*")] if file.is_file())
    contents = {str(file.relative_to(PACKAGED_PROJECT)): file.read_bytes() for file in files}
    listed = {
        name: sorted(file.stem for each in patterns for file in PACKAGED_PROJECT.glob(each))
        for name, patterns in _LISTED.items()
    }
    contents["dbt_project.yml"] += f"\nvars: {json.dumps(listed)}\n".encode()
    return contents


def copy_project(home: Home) -> str:
    """Copies the project, unless the home has this version. Returns the version."""
    contents = project_files()
    state = repr([contents, version("dbt-core"), version("dbt-duckdb")])
    digest = hashlib.sha256(state.encode()).hexdigest()[:16]
    # dbt's parse cache holds absolute paths, so a moved home needs a new one.
    stamp, stamp_file = repr([digest, str(home.root)]).encode(), home.dbt / "version"
    with project_lock(home):
        if not (stamp_file.is_file() and stamp_file.read_bytes() == stamp):
            stamp_file.unlink(missing_ok=True)
            if home.dbt.exists():
                shutil.rmtree(home.dbt)
            write_in_project(home, contents)
            write_bytes(stamp_file, stamp)
    return digest


def project_lock(home: Home) -> FileLock:
    """The UI copies and parses the project without the home's lock, which a run may hold."""
    home.prepare()
    return FileLock(home.work / "dbt.lock")


def read_seed(name: str) -> list[dict[str, str]]:
    """For checking input before dbt runs."""
    with (PACKAGED_PROJECT / "seeds" / f"{name}.csv").open(encoding="utf-8") as seed:
        return list(csv.DictReader(seed))


def published(manifest: Manifest) -> list[dict[str, Any]]:
    """The nodes that the warehouse has: models with a contract, unless `meta` says otherwise."""
    return [
        node
        for node in manifest["nodes"].values()
        if node["resource_type"] in ("model", "seed")
        and node["config"]["materialized"] != "ephemeral"
        and node["config"]["meta"].get("is_published", node["config"]["contract"]["enforced"])
    ]


def ancestors(manifest: Manifest, nodes: Iterable[str], short_of: Iterable[str] = ()) -> set[str]:
    """The search does not enter the nodes `short_of`."""
    return _reached(manifest["parent_map"], nodes, short_of)


def descendants(manifest: Manifest, nodes: Iterable[str]) -> set[str]:
    return _reached(manifest["child_map"], nodes, ())


def _reached(
    links: dict[str, list[str]], nodes: Iterable[str], short_of: Iterable[str]
) -> set[str]:
    found: set[str] = set()
    waiting = list(nodes)
    while waiting:
        linked = set(links[waiting.pop()]).difference(found, short_of)
        found |= linked
        waiting += linked
    return found
