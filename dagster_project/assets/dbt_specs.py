"""dbt's models as Dagster's assets, and its data tests as their checks, from manifest.json.

dagster-dbt does the same, but imports all of dbt for it, which takes a tenth of a small audit.
"""

import re
from collections import Counter
from collections.abc import Mapping
from textwrap import indent
from typing import Any

import dagster as dg

from dagster_project.assets.given import INPUTS
from gaplens.steps.dependencies import digest
from gaplens.warehouse.dbt_project import Manifest
from gaplens.warehouse.own.files import is_own

Node = Mapping[str, Any]
_TAG = re.compile(r"[\w.-]{1,63}", re.ASCII)  # what Dagster allows
# For each kind of data test: the name of its check, and what passing it means.
_CHECKS = {
    "not_null": ("{column}_is_filled", "Every row has a `{column}`."),
    "unique": ("{column}_is_unique", "No two rows have the same `{column}`."),
    "accepted_values": ("{column}_is_known", "`{column}` is always one of: {values}."),
    "one_row_per": ("rows_are_unique", "There is one row per {keys}."),
    "sound_interval": (
        "{column}_has_a_sound_interval",
        "The interval holds `{column}`, is finite, and is absent only for thin evidence.",
    ),
    "evenly_excluded": (
        "exclusions_are_even",
        "No group lost far more of its photos than the others, which could make or hide a gap.",
    ),
}


def asset_key(node: Node) -> dg.AssetKey:
    """The user's models get the prefix `own`, so they cannot take a Python asset's name."""
    name = [node["source_name"], node["name"]] if "source_name" in node else node["name"]
    key = dg.AssetKey(_dagster_meta(node).get("asset_key") or name)
    return key.with_prefix("own") if is_own(node) else key


def is_asset(node: Node) -> bool:
    is_built = node["resource_type"] in ("model", "seed", "snapshot")
    return is_built and node["config"]["materialized"] != "ephemeral"


def is_run_by_audits(node: Node) -> bool:
    """Whether it is a data test, and not one that only gaplens's own suite runs."""
    is_test = node["resource_type"] == "test"
    return is_test and not node["config"]["meta"].get("is_left_to_the_suite")


def asset_spec(manifest: Manifest, node: Node) -> dg.AssetSpec:
    sql = f"#### SQL\n```sql\n{indent(node['raw_code'], '    ')}\n```" if node["raw_code"] else ""
    columns = [
        dg.TableColumn(name, column["data_type"] or "?", column["description"])
        for name, column in node["columns"].items()
    ]
    return dg.AssetSpec(
        asset_key(node),
        deps=[*_parent_keys(manifest, node), INPUTS],
        description=f"{node['description']}\n\n{sql}".strip(),
        metadata={"dagster/column_schema": dg.TableSchema(columns)} if columns else {},
        skippable=True,
        group_name=_dagster_meta(node).get("group"),
        owners=_dagster_meta(node).get("owners"),
        code_version=_code_version(manifest, node),
        tags=dict.fromkeys(filter(_TAG.fullmatch, node["tags"]), ""),
        kinds={"dbt", "duckdb"},
    )


def tested_model(manifest: Manifest, test: Node) -> str | None:
    """The model that a data test checks. A test that reads several names one in `meta`."""
    read, named = test["depends_on"]["nodes"], _dagster_meta(test).get("ref")
    model = read[0] if len(read) == 1 else test.get("attached_node")
    model = f"model.gaplens.{named['name']}" if named else model
    return model if model in manifest["nodes"] and is_asset(manifest["nodes"][model]) else None


def check_specs(
    manifest: Manifest, tested: Mapping[str, dg.AssetKey]
) -> dict[str, dg.AssetCheckSpec]:
    """A check for each data test. `tested` has each test's asset, by the test's unique id."""
    specs, uses = {}, Counter[tuple[dg.AssetKey, str]]()
    for key, asset in tested.items():
        test = manifest["nodes"][key]
        name, description = _check_name_and_description(test)
        uses[asset, name] += 1  # dbt lets two tests of a model share a name, and Dagster does not
        specs[key] = dg.AssetCheckSpec(
            name if uses[asset, name] == 1 else f"{name}_{digest(key)[:8]}",
            asset=asset,
            description=description,
            additional_deps=[each for each in _parent_keys(manifest, test) if each != asset],
            blocking=test["config"]["severity"].lower() == "error",
        )
    return specs


def _dagster_meta(node: Node) -> Node:
    """The `dagster` section of the node's `meta`."""
    return (node["config"].get("meta") or node["meta"]).get("dagster", {})


def _parent_keys(manifest: Manifest, node: Node) -> list[dg.AssetKey]:
    """The assets that the node reads. An ephemeral model is replaced by its own parents."""
    keys = []
    for name in manifest["parent_map"][node["unique_id"]]:
        parent = manifest["sources"].get(name) or manifest["nodes"][name]
        is_ephemeral = parent["config"].get("materialized") == "ephemeral"
        keys += _parent_keys(manifest, parent) if is_ephemeral else [asset_key(parent)]
    return list(dict.fromkeys(keys))


def _code_version(manifest: Manifest, node: Node) -> str:
    """A hash of the node's SQL and of every macro that it calls."""
    waiting, macros = list(node["depends_on"]["macros"]), {}
    while waiting:
        if (name := waiting.pop()) not in macros:
            macros[name] = manifest["macros"][name]["macro_sql"]
            waiting += manifest["macros"][name]["depends_on"]["macros"]
    return digest(node["checksum"], sorted(macros.items()))


def _check_name_and_description(test: Node) -> tuple[str, str]:
    kind = test.get("test_metadata") or {}
    if is_own(test) or kind.get("name") not in _CHECKS:
        return re.sub(r"\W", "_", test["name"]), test["description"] or test["name"]
    words = {name: ", ".join(map(str, kind["kwargs"].get(name, []))) for name in ("keys", "values")}
    words["column"] = kind["kwargs"].get("column_name", "")
    name, description = _CHECKS[kind["name"]]
    return name.format(**words), description.format(**words)
