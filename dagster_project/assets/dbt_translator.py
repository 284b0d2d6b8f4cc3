"""How dagster-dbt names and describes the assets of dbt's models."""

from collections.abc import Mapping
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator

from gaplens.warehouse.own.files import is_own

Node = Mapping[str, Any]


class Translator(DagsterDbtTranslator):
    def get_asset_key(self, dbt_resource_props: Node) -> dg.AssetKey:
        """The user's models get the prefix `own`, so they cannot take a Python asset's name."""
        key = super().get_asset_key(dbt_resource_props)
        return key.with_prefix("own") if is_own(dbt_resource_props) else key

    def get_description(self, dbt_resource_props: Node) -> str:
        """The SQL goes in the metadata, since lists of assets show the description on one line."""
        return dbt_resource_props["description"] or dbt_resource_props["original_file_path"]

    def get_metadata(self, dbt_resource_props: Node) -> Mapping[str, Any]:
        metadata = dict(super().get_metadata(dbt_resource_props))
        if sql := dbt_resource_props.get("raw_code"):
            metadata["SQL"] = dg.MetadataValue.md(f"````sql\n{sql}\n````")
        return metadata

    def get_asset_check_spec(
        self, asset_spec: dg.AssetSpec, manifest: Node, unique_id: str, project: Any
    ) -> dg.AssetCheckSpec | None:
        """No check is blocking. A failed test fails its step anyway, and Dagster would warn of each
        blocking check that is skipped."""
        spec = super().get_asset_check_spec(asset_spec, manifest, unique_id, project)
        return spec and dg.AssetCheckSpec(
            spec.name,
            asset=spec.asset_key,
            description=_test_description(manifest, manifest["nodes"][unique_id]),
            additional_deps=spec.additional_deps,
            metadata=spec.metadata,
        )


def _test_description(manifest: Node, test: Node) -> str:
    """The test's own description, or else that of the generic test that it applies."""
    macros = (manifest["macros"][key] for key in test["depends_on"]["macros"])
    generic = (macro["description"] for macro in macros if macro["name"].startswith("test_"))
    return test["description"] or next(generic, "") or f"A test in {test['original_file_path']}."


asset_key = Translator().get_asset_key
