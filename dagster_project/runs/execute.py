"""Materializes the graph in this process, recording the run for the Dagster UI."""

import dagster as dg

from dagster_project.graph import build_assets, shape_of
from dagster_project.runs.instance import open_instance
from gaplens.steps.plan import AuditPlan
from gaplens.steps.sources import SOURCES


def execute(audit: AuditPlan, only_image_vectors: bool = False) -> dg.ExecuteInProcessResult:
    """Runs the whole graph, or only as far as the image vectors. The caller holds the lock."""
    selection = None
    if only_image_vectors:
        models = audit.models_with_image_vectors
        selection = [dg.AssetKey(name) for name in SOURCES]
        selection += [dg.AssetKey(["image_vectors", model]) for model in models]
    with open_instance(audit.home) as instance:
        # With the lock in hand, any run still marked as started was killed.
        started = dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED])
        for record in instance.get_run_records(started):
            instance.report_run_failed(record.dagster_run, "The process ended before the run did.")
        try:
            return dg.materialize(
                build_assets(shape_of(audit), is_watched=False),
                resources={"audit": dg.ResourceDefinition.hardcoded_resource(audit)},
                run_config={"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
                instance=instance,
                selection=selection,
            )
        except dg.DagsterExecutionInterruptedError as error:
            raise KeyboardInterrupt from error
