"""The home's own copy of the dbt project, so that nothing is written beside the installed code."""

import csv
import hashlib
import json
import os
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock

from gaplens.base.errors import InputError
from gaplens.base.files import write_bytes
from gaplens.home import Home
from gaplens.warehouse.own.files import FOLDER, own_files, write_in_project

_PACKAGE = Path(__file__).parents[2] / "dagster_project"
# In a wheel the project sits inside that package; in a checkout, beside it.
PACKAGED_PROJECT = _PACKAGE / "dbt" if (_PACKAGE / "dbt").is_dir() else _PACKAGE.parent / "dbt"
_PARTS = ["dbt_project.yml", "profiles.yml", "macros", "models", "seeds", "tests"]
_LISTED = {
    "metric_models": ["models/metrics"],
    "aggregation_models": ["models/aggregations"],
    "last_models": ["models/marts", "models/paper"],
}
# dbt reads these whatever .dbtignore says.
_ALWAYS_READ = ["packages.yml", "dependencies.yml", "selectors.yml", "catalogs.yml", "dbt_packages"]

Manifest = dict[str, Any]


def project_files() -> dict[str, bytes]:
    """The project as dbt gets it. dbt cannot `ref` a folder, so some folders are listed."""
    parts = [PACKAGED_PROJECT / part for part in _PARTS]
    files = sorted(file for part in parts for file in [part, *part.rglob("*")] if file.is_file())
    contents = {str(file.relative_to(PACKAGED_PROJECT)): file.read_bytes() for file in files}
    listed = {
        name: sorted(f.stem for each in folders for f in PACKAGED_PROJECT.glob(f"{each}/**/*.sql"))
        for name, folders in _LISTED.items()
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
            check_project_is_free(home)
            home.written.delete([stamp_file, *home.written.under(home.dbt)])
            home.written.claim(home.dbt / "target", as_folders=True)
            write_in_project(home, contents)
            home.written.claim(stamp_file)
            write_bytes(stamp_file, stamp)
    return digest


def check_project_is_free(home: Home) -> None:
    ours = [home.dbt / name for name in [*project_files(), "version", "target"]]
    project, ignore = home.dbt / "dbt_project.yml", home.dbt / ".dbtignore"
    if not home.written.owns(project) and _holds(project, b"name: gaplens\nprofile: gaplens\n"):
        # A copy without a record. Those of its files that today's project lacks stay, unread.
        more = [home.dbt / name for name in ("trial", "docs", "described")]
        more += [home.dbt / FOLDER / name for name in own_files(home)]
        home.written.adopt([*ours, *more, *[ignore] * _holds(ignore, b"!/macros/own.sql")])
    home.written.require_free([*ours, ignore])
    for path in filter(os.path.lexists, (home.dbt / name for name in _ALWAYS_READ)):
        raise InputError(
            f"dbt would take {path} into gaplens's project. Move it, or use another --home."
        )


def _holds(path: Path, words: bytes) -> bool:
    return path.is_file() and words in path.read_bytes()


def project_lock(home: Home) -> FileLock:
    """The UI copies and parses the project without the home's lock, which a run may hold."""
    home.dbt.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(home.dbt.parent / ".lock")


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
