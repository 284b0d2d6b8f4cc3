"""Materializes the graph in this process, recording the run for the Dagster UI."""

import dagster as dg

from dagster_project.graph import build_definitions, shape_of
from dagster_project.runs.instance import open_instance
from gaplens.steps.plan import AuditPlan
from gaplens.steps.sources import SOURCES


def execute(audit: AuditPlan, only_image_vectors: bool = False) -> dg.ExecuteInProcessResult:
    """Runs the whole graph, or only as far as the image vectors. The caller holds the lock."""
    resource = dg.ResourceDefinition.hardcoded_resource(audit)
    definitions = build_definitions(shape_of(audit), resource)
    selection = None
    if only_image_vectors:
        models = audit.models_with_image_vectors
        selection = [dg.AssetKey(name) for name in SOURCES]
        selection += [dg.AssetKey(["image_vectors", model]) for model in models]
    with open_instance(audit.home) as instance:
        # With the lock in hand, any run still marked as started was killed.
        for run in instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED])):
            instance.report_run_failed(run, "The process ended before the run did.")
        return definitions.resolve_implicit_global_asset_job_def().execute_in_process(
            run_config={"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
            instance=instance,
            asset_selection=selection,
        )
