"""How dbt's models and tests are named and described in Dagster."""

import re
from collections.abc import Mapping
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator

from dagster_project.assets.given import INPUTS
from gaplens.steps.fingerprints import digest
from gaplens.warehouse.own.files import is_own

Node = Mapping[str, Any]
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
    """The user's own go under `own`, so that they cannot take the name of a Python asset."""
    key = DagsterDbtTranslator().get_asset_key(node)
    return key.with_prefix("own") if is_own(node) else key


class Translator(DagsterDbtTranslator):
    def __init__(self, manifest: Node) -> None:
        super().__init__()
        self._macros = manifest["macros"]

    def get_asset_key(self, dbt_resource_props: Node) -> dg.AssetKey:
        return asset_key(dbt_resource_props)

    def get_asset_spec(self, manifest: Node, unique_id: str, project: Any) -> dg.AssetSpec:
        return super().get_asset_spec(manifest, unique_id, project).merge_attributes(deps=[INPUTS])

    def get_code_version(self, dbt_resource_props: Node) -> str:
        """Of the SQL, and of the macros that it calls."""
        node = dbt_resource_props
        waiting, macros = list(node.get("depends_on", {}).get("macros", [])), {}
        while waiting:
            if (name := waiting.pop()) not in macros:
                macros[name] = self._macros[name]["macro_sql"]
                waiting += self._macros[name]["depends_on"]["macros"]
        return digest(node.get("checksum"), sorted(macros.items()))

    def get_asset_check_spec(
        self, asset_spec: dg.AssetSpec, manifest: Node, unique_id: str, project: Any
    ) -> dg.AssetCheckSpec | None:
        test = manifest["nodes"][unique_id]
        spec = super().get_asset_check_spec(asset_spec, manifest, unique_id, project)
        if spec is None or test["config"]["meta"].get("is_left_to_the_suite"):
            return None
        name, description = _named(test)
        return dg.AssetCheckSpec(
            name,
            asset=spec.asset_key,
            description=description,
            additional_deps=spec.additional_deps,
            metadata=spec.metadata,
            blocking=spec.blocking,
        )


def _named(test: Node) -> tuple[str, str]:
    kind = test.get("test_metadata") or {}
    if is_own(test) or kind.get("name") not in _CHECKS:
        return re.sub(r"\W", "_", test["name"]), test["description"] or test["name"]
    words = {name: ", ".join(map(str, kind["kwargs"].get(name, []))) for name in ("keys", "values")}
    words["column"] = kind["kwargs"].get("column_name", "")
    name, description = _CHECKS[kind["name"]]
    return name.format(**words), description.format(**words)
