"""All that goes into an audit, as one asset whose data version is a fingerprint.

Dagster compares an asset with its direct parents alone: staleness does not pass down the graph. So
every other asset names this one as a parent.
"""

from collections.abc import Callable

import dagster as dg

from dagster_project.assets.common import AuditParam, plainly
from gaplens.analysis.slices.vocabulary import vocabulary
from gaplens.models.shared.thresholds import threshold_table
from gaplens.steps import preflight
from gaplens.steps.fingerprints import class_facts, code_version, digest
from gaplens.steps.own_files import check_outputs_are_free
from gaplens.steps.plan import AuditPlan
from gaplens.warehouse.dbt_project import project_files
from gaplens.warehouse.own.files import own_files

INPUTS = dg.AssetKey("inputs")
# The settings come first: once they have changed, looking further might download a new model.
_PARTS: dict[str, Callable[[AuditPlan], object]] = {
    "settings": lambda audit: audit.settings,
    "code": lambda audit: [code_version(), project_files(), own_files(audit.home)],
    "catalog": lambda audit: audit.catalog.content_hash,
    "photos": lambda audit: (
        (audit.needs_photos or audit.catalog.grouping.measures)
        and (audit.photos.stamps, audit.photos.absent)
    ),
    "models": lambda audit: [audit.revisions, audit.may_change_unseen and audit.run.started],
    "label maps": class_facts,
    "thresholds": lambda audit: threshold_table(audit.jobs.values()).to_pydict(),
    "vocabulary": lambda audit: vocabulary(audit.settings.analysis, audit.files),
}


@dg.asset(key=INPUTS, group_name="given")
def inputs(audit: AuditParam) -> dg.MaterializeResult:
    """audit.toml, the SQL, the catalog, the photos' sizes and times, and the models' revisions."""
    with plainly():
        check_outputs_are_free(audit)
        preflight.check_names(audit)
        preflight.check_dataset(audit)
        parts = {name: digest(read(audit)) for name, read in _PARTS.items()}
    return dg.MaterializeResult(metadata=parts, data_version=dg.DataVersion(digest(parts)))


def report_changes(audit: AuditPlan, instance: dg.DagsterInstance) -> None:
    """Between runs: makes everything stale if an input is not as the last run saw it."""
    event = instance.get_latest_materialization_event(INPUTS)
    # Without fingerprints, nothing has run yet or a change is reported already.
    seen = event.asset_materialization.metadata if event and event.asset_materialization else {}
    for name, read in _PARTS.items():
        if name in seen and seen[name].value != digest(read(audit)):
            # The data version makes all others stale, and the code version this asset too, so
            # that the run which catches up takes new fingerprints.
            tags = dict.fromkeys(["dagster/data_version", "dagster/code_version"], "changed")
            change = dg.AssetMaterialization(
                INPUTS, f"The {name} changed since the last run.", tags=tags
            )
            instance.report_runless_asset_event(change)
            return
