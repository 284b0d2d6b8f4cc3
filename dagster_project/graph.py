"""One asset graph, from the catalog to the report."""

from typing import NamedTuple

import dagster as dg

from dagster_project.assets import analysis, given, history, inputs, metrics, outputs, vectors
from gaplens.plan import AuditPlan
from gaplens.steps.fingerprints import code_version
from gaplens.warehouse.dbt_project import Manifest
from gaplens.warehouse.dbt_runs import prepare_project


class Shape(NamedTuple):
    """All that the graph takes from an audit."""

    encoders: list[str]
    imported: list[str]
    manifest: Manifest


def shape_of(audit: AuditPlan) -> Shape:
    kinds = audit.models_of_kind("encoder"), audit.models_of_kind("vectors")
    return Shape(*kinds, prepare_project(audit.home))


def build_definitions(shape: Shape, resource: dg.ResourceDefinition) -> dg.Definitions:
    """`resource` gives each run the audit to work on."""
    encoders, imported, manifest = shape
    python = [
        given.look_at_inputs,
        inputs.read_catalog,
        *inputs.import_assets(),
        inputs.answers,
        *vectors.vector_assets(encoders, imported),
        *inputs.scoring_assets(encoders + imported),
        *analysis.analysis_assets(manifest, encoders + imported),
        history.run_files,
        outputs.output_assets(manifest),
    ]
    version = code_version()
    versioned = dg.map_asset_specs(lambda s: s.replace_attributes(code_version=version), python)
    return dg.Definitions(
        assets=[*versioned, *metrics.metric_assets(manifest)],
        resources={"audit": resource},
        # One process: imports cost seconds, and the steps share loaded models.
        executor=dg.in_process_executor,
    )
