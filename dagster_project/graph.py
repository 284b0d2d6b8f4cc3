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
    vectors,
)
from gaplens.model import WithVectors
from gaplens.plan import AuditPlan
from gaplens.steps.fingerprints import code_version
from gaplens.steps.results import RESULT_TABLES
from gaplens.warehouse.dbt_project import Manifest
from gaplens.warehouse.dbt_runs import prepare_project


class Shape(NamedTuple):
    """All that the graph takes from an audit."""

    models_with_vectors: dict[str, list[str]]  # by kind
    manifest: Manifest


def shape_of(audit: AuditPlan) -> Shape:
    by_kind: dict[str, list[str]] = {}
    for name, model in audit.models(WithVectors).items():
        by_kind.setdefault(model.kind, []).append(name)
    return Shape(by_kind, prepare_project(audit.home))


def build_definitions(shape: Shape, resource: dg.ResourceDefinition) -> dg.Definitions:
    """`resource` gives each run the audit to work on."""
    by_kind, manifest = shape
    models = [model for names in by_kind.values() for model in names]
    python = [
        given.inputs,
        inputs.read_catalog,
        *map(inputs.result_asset, RESULT_TABLES),
        *vectors.vector_assets(by_kind),
        *inputs.scoring_assets(models),
        *analysis.analysis_assets(manifest, models),
        *paper.paper_assets(manifest, models),
        history.run_files,
        outputs.output_assets(manifest),
    ]
    version = code_version()
    root, *rest = dg.map_asset_specs(lambda s: s.replace_attributes(code_version=version), python)
    rest = list(dg.map_asset_specs(lambda s: s.merge_attributes(deps=[given.INPUTS]), rest))
    return dg.Definitions(
        assets=[root, *rest, *metrics.metric_assets(manifest)],
        resources={"audit": resource},
        # One process: imports cost seconds, and the steps share loaded models.
        executor=dg.in_process_executor,
    )
