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

_PACKAGE = Path(__file__).parents[2] / "dagster_project"
# In a wheel the project sits inside that package; in a checkout, beside it.
PACKAGED_PROJECT = _PACKAGE / "dbt" if (_PACKAGE / "dbt").is_dir() else _PACKAGE.parent / "dbt"
_PARTS = ["dbt_project.yml", "profiles.yml", "macros", "models", "seeds", "tests"]
_LISTED = {
    "metric_models": ["models/metrics"],
    "aggregation_models": ["models/aggregations"],
    "last_models": ["models/marts", "models/paper"],
}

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
        if not stamp_file.exists() or stamp_file.read_bytes() != stamp:
            shutil.rmtree(home.dbt, ignore_errors=True)
            for name, content in contents.items():
                (home.dbt / name).parent.mkdir(parents=True, exist_ok=True)
                (home.dbt / name).write_bytes(content)
            write_bytes(stamp_file, stamp)
    return digest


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
    found: set[str] = set()
    waiting = list(nodes)
    while waiting:
        parents = set(manifest["parent_map"][waiting.pop()]).difference(found, short_of)
        found |= parents
        waiting += parents
    return found
