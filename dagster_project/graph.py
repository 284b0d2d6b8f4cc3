"""One asset graph, from the catalog to the report."""

from typing import NamedTuple

import dagster as dg

from dagster_project.assets import (
    analysis,
    given,
    history,
    inputs,
    metrics,
    outputs,
    paper,
    requirements,
    vectors,
)
from gaplens.steps.dependencies import code_version
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import RESULT_TABLES, tables_of
from gaplens.warehouse.dbt_project import Manifest
from gaplens.warehouse.parsed import read_manifest


class Shape(NamedTuple):
    """All that the graph takes from an audit."""

    # The models that have image vectors, by the step that writes those.
    vector_steps: dict[str, list[str]]
    models_with_vectors: list[str]  # those that have topic vectors too
    # For each table of results, the models with image vectors that have rows in it.
    encoded_results: dict[str, list[str]]
    manifest: Manifest


def shape_of(audit: AuditPlan) -> Shape:
    steps: dict[str, list[str]] = {}
    results: dict[str, list[str]] = {table.name: [] for table in RESULT_TABLES}
    for name, model in audit.models.items():
        if model.vector_step:
            steps.setdefault(model.vector_step, []).append(name)
            for table in tables_of(audit.task, model):
                results[table.name].append(name)
    return Shape(steps, audit.models_with_vectors, results, read_manifest(audit.home))


def build_assets(shape: Shape, is_watched: bool) -> list[dg.AssetsDefinition]:
    """Every asset. Each needs the resource `audit`. A run from the UI `is_watched`."""
    steps, with_texts, results, manifest = shape
    keys = vectors.vector_keys([model for names in steps.values() for model in names], with_texts)
    python = [
        given.inputs,
        inputs.read_catalog,
        *(inputs.result_asset(table, results[table.name]) for table in RESULT_TABLES),
        *vectors.vector_assets(steps, with_texts),
        *inputs.scoring_assets(keys),
        *analysis.analysis_assets(manifest, keys),
        *paper.paper_assets(manifest, with_texts),
        history.run_files,
        outputs.output_assets(manifest),
    ]
    root, *rest = dg.map_asset_specs(
        lambda spec: spec.replace_attributes(code_version=code_version(), kinds={"python"}), python
    )
    rest += metrics.metric_assets(manifest, is_watched)
    rest = [*dg.map_asset_specs(lambda spec: spec.merge_attributes(deps=[given.INPUTS]), rest)]
    return [root, *rest, requirements.meets_requirements]
