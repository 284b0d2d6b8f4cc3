"""Decides which of the user's SQL models are metrics.

A model is a metric if it has the columns `model`, `image_id` and `value`. To learn their columns
before any slow work starts, dbt first runs the models on empty tables. That run is the "trial".
"""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import duckdb

from gaplens.base.directions import PHRASES, standard_direction
from gaplens.home import Home
from gaplens.warehouse import CONFIG, open_file
from gaplens.warehouse.dbt_project import Manifest, ancestors, published
from gaplens.warehouse.empty import create_empty
from gaplens.warehouse.own.files import is_own, own_path
from gaplens.warehouse.own.mistakes import mistake

Node = dict[str, Any]
_METRIC_COLUMNS = {"model", "image_id", "value"}
_ALL_OUTCOMES, _ALL_VALUES = "model.gaplens.outcomes", "model.gaplens.int_metric_values"
# Python computes this source from the metrics, so no metric can depend on it.
_LATE_SOURCE = "analysis"


def prepare_trial(home: Home, manifest: Manifest, trial: Path) -> None:
    """Checks that the user's models read only published tables and each other, and then creates
    the trial's database, with an empty copy of each published table."""
    public = {node["unique_id"]: node for node in published(manifest) if not is_own(node)}
    for node in _own_models(manifest):
        if (node["alias"], node["schema"]) != (node["name"], "main"):
            raise _mistake(home, node, "its table takes the file's name: set no alias or schema.")
        readers = manifest["child_map"][node["unique_id"]]
        is_read = any(is_own(manifest["nodes"][n]) for n in readers if n.startswith("model."))
        if node["config"]["materialized"] == "ephemeral" and not is_read:
            problem = "an ephemeral model is no table and no metric, and none of yours reads it."
            raise _mistake(home, node, problem, "ephemeral")
        for parent in node["depends_on"]["nodes"]:
            read = (manifest["nodes"] | manifest["sources"])[parent]
            if parent not in public and not is_own(read):
                problem = f"{read['name']} is no public table. `gaplens sql .tables` lists those."
                raise _mistake(home, node, problem, read["name"])
    with duckdb.connect(trial, config=CONFIG) as database:
        database.begin()
        for node in public.values():
            create_empty(database, node)
        database.commit()


def find_metrics(home: Home, manifest: Manifest, trial: Path) -> list[Node]:
    """Describes each of the user's metrics for metric_own.sql. The trial must have run."""
    with open_file(trial) as database:
        query = "select table_name, list(lower(column_name)) from duckdb_columns() group by all"
        columns = dict(database.sql(query).fetchall())
    metrics = []
    for node in _own_models(manifest):
        names, meta = {*columns.get(node["name"], [])}, node["config"]["meta"]
        if not meta.get("is_metric", names >= _METRIC_COLUMNS):
            continue
        if lacking := sorted({*_METRIC_COLUMNS, "prompt"} - names):
            raise _mistake(home, node, f"a metric needs the column `{lacking[0]}`.", "select")
        metrics.append(
            {
                "name": node["name"],
                "file": own_path(node["original_file_path"]),
                "columns": sorted(names & {"metric", "topic", "weight"}),
                "direction": _direction(home, node, "metric" in names),
                "digest": _sql_digest(manifest, node),
                **{key: str(meta[key]) for key in ("wording", "caveat") if meta.get(key)},
            }
        )
    return metrics


def _direction(home: Home, node: Node, names_its_metrics: bool) -> str:
    """Returns which way is better, as the model's `meta` states it. A model without a `metric`
    column is named for its file, so a well-known name such as `mae` supplies a default."""
    standard = None if names_its_metrics else standard_direction(node["name"])
    direction = node["config"]["meta"].get("direction", standard)
    if direction not in [*PHRASES]:
        problem = (
            'a metric must say which way is better: {{ config(meta={"direction": "lower"}) }}. '
            "The choices are `lower`, `higher`, and `zero` for a signed error."
        )
        raise _mistake(home, node, problem, "direction")
    return str(direction)


def _sql_digest(manifest: Manifest, node: Node) -> str:
    """Returns a hash of the SQL of this model and of the user's models upstream of it. Comments,
    `config` and whitespace do not count."""
    made_from = {node["unique_id"], *ancestors(manifest, [node["unique_id"]])}
    sql = " ".join(n["raw_code"] for n in _own_models(manifest) if n["unique_id"] in made_from)
    kept = re.sub(r"(?s)('[^'\n]*')|--[^\n]*|/\*.*?\*/|{#.*?#}|{{\s*config\(.*?\)\s*}}", r"\1", sql)
    return hashlib.sha256("".join(kept.split()).encode()).hexdigest()[:16]


def without_cycles(
    home: Home, manifest: Manifest, files: Mapping[str, str], metrics: list[Node]
) -> dict[str, str]:
    """Returns the user's files, changed so that no metric depends on itself.

    `outcomes` includes the user's metrics, so in a metric and its upstream models it is replaced by
    `int_built_in_outcomes`. Reading any other table that is computed from metrics is refused.
    """
    nodes = manifest["nodes"] | manifest["sources"]
    roots = [f"model.gaplens.{metric['name']}" for metric in metrics]
    early = {*roots, *ancestors(manifest, roots)}
    changed = dict(files)
    for node in (node for node in _own_models(manifest) if node["unique_id"] in early):
        for parent in node["depends_on"]["nodes"]:
            if nodes[parent].get("source_name") == _LATE_SOURCE:
                problem = f"gaplens has a source named {_LATE_SOURCE} too. Rename yours."
                raise _mistake(home, node, problem, _LATE_SOURCE)
            is_allowed = parent == _ALL_OUTCOMES or is_own(nodes[parent])
            if not is_allowed and _depends_on_metrics(manifest, parent):
                name = nodes[parent]["name"]
                problem = (
                    f"a metric cannot read {name}, which is made after the metrics. Read `outcomes`"
                    " or `predictions`; or, if this is no metric, set `is_metric: false` in `meta`."
                )
                raise _mistake(home, node, problem, name)
        file = own_path(node["original_file_path"]) or ""
        changed[file] = re.sub(
            r"""(ref\(\s*['"])outcomes\b""", r"\1int_built_in_outcomes", files[file]
        )
    return changed


def _depends_on_metrics(manifest: Manifest, node: str) -> bool:
    made_from = ancestors(manifest, [node])
    return _ALL_VALUES in made_from or any(f".{_LATE_SOURCE}." in each for each in made_from)


def _own_models(manifest: Manifest) -> list[Node]:
    nodes = (node for _, node in sorted(manifest["nodes"].items()))
    return [node for node in nodes if node["resource_type"] == "model" and is_own(node)]


def _mistake(home: Home, node: Node, problem: str, about: str | None = None) -> Exception:
    return mistake(home, own_path(node["original_file_path"]) or "", problem, about)
