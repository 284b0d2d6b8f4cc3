"""The files of the dbt project, and questions about its manifest."""

import csv
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).parents[2] / "dagster_project"
# In a wheel the project sits inside that package; in a checkout, beside it.
PACKAGED_PROJECT = _PACKAGE / "dbt" if (_PACKAGE / "dbt").is_dir() else _PACKAGE.parent / "dbt"
_PARTS = ["dbt_project.yml", "profiles.yml", "macros", "models", "seeds", "tests"]
# dbt cannot `ref` a folder, so each of these vars lists the models whose files match its patterns.
_LISTED = {
    "metric_models": ["models/**/metrics/*.sql"],
    "aggregation_models": ["models/**/aggregations/*.sql"],
    "task_units": ["models/tasks/*/*_units.sql"],
    "task_measures": ["models/tasks/*/*_measures.sql"],
    "task_chances": ["models/tasks/*/*_chances.sql"],
    "task_notes": ["models/tasks/*/*_notes.sql"],
    "task_leads": ["models/tasks/*/statistics/*_leads.sql"],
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
