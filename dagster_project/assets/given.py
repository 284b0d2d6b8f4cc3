"""All that an audit depends on, as one asset.

Its data version is new in each run, so an asset that a failed or cancelled run did not make again
shows as stale. Every other asset names this one as a parent, because Dagster compares an asset only
with its direct parents.
"""

import dagster as dg

from dagster_project.assets.common import AuditParam, input_errors_shown
from gaplens.home.state import changing_state
from gaplens.steps.dependencies import DEPENDENCIES, content_hash

INPUTS = dg.AssetKey("inputs")


# Dagster does not order steps by a parent that `map_asset_specs` adds, so this one has a priority.
@dg.asset(key=INPUTS, group_name="inputs", op_tags={"dagster/priority": 2})
def inputs(context: dg.AssetExecutionContext, audit: AuditParam) -> dg.MaterializeResult:
    """audit.toml, the SQL, the catalog, the photos' sizes and times, and the models' revisions."""
    with input_errors_shown():
        hashes = {name: content_hash(audit, name) for name in DEPENDENCIES}
    with changing_state(audit.home.state) as state:
        state.dependencies = hashes
    return dg.MaterializeResult(metadata=hashes, data_version=dg.DataVersion(context.run.run_id))


def report_change(instance: dg.DagsterInstance, description: str, version: str) -> None:
    """Has the UI show every asset as stale, unless nothing has run or this `version` is known."""
    event = instance.get_latest_materialization_event(INPUTS)
    latest = event and event.asset_materialization
    # A new data version makes the other assets stale. A new code version makes this one stale too,
    # so that "Materialize unsynced" runs it.
    tags = dict.fromkeys(["dagster/data_version", "dagster/code_version"], version)
    if latest and not tags.items() <= (latest.tags or {}).items():
        instance.report_runless_asset_event(dg.AssetMaterialization(INPUTS, description, tags=tags))
