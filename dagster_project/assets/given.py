"""What the user gives, as assets. Their data versions are fingerprints, so that the UI can say
which results are stale, and because of what."""

from collections.abc import Callable

import dagster as dg

from dagster_project.assets.common import AuditParam, Results, plainly
from gaplens.plan import AuditPlan
from gaplens.steps import preflight
from gaplens.steps.fingerprints import digest

SETTINGS, CATALOG, PHOTOS, MODELS = (
    dg.AssetKey(["given", name]) for name in ("settings", "catalog", "photos", "models")
)
_GIVEN: dict[dg.AssetKey, tuple[str, Callable[[AuditPlan], object]]] = {
    SETTINGS: ("audit.toml.", lambda audit: audit.settings),
    CATALOG: ("The catalog's rows.", lambda audit: audit.catalog.content_hash),
    PHOTOS: (
        "The size and times of each photo, where a model reads them.",
        lambda audit: audit.needs_photos and audit.photo_stamps,
    ),
    MODELS: ("Each model's revision, or its imported files.", lambda audit: audit.revisions),
}
KEYS = frozenset(_GIVEN)
_VERSION_TAG = "dagster/data_version"


@dg.multi_asset(
    specs=[dg.AssetSpec(key, description=about) for key, (about, _) in _GIVEN.items()],
    group_name="given",
)
def look_at_inputs(audit: AuditParam) -> Results:
    with plainly():
        preflight.check_names(audit)
        preflight.check_dataset(audit)
        for key, (_, read) in _GIVEN.items():
            version = dg.DataVersion(digest(read(audit)))
            yield dg.MaterializeResult(asset_key=key, data_version=version)


def report_changes(audit: AuditPlan, instance: dg.DagsterInstance) -> None:
    """Between runs: records each input that is not as the last run saw it."""
    for key, (_, read) in _GIVEN.items():
        event = instance.get_latest_materialization_event(key)
        if not (event and event.asset_materialization):
            return
        version = digest(read(audit))
        if version != (event.asset_materialization.tags or {}).get(_VERSION_TAG):
            tags = {_VERSION_TAG: version, f"{_VERSION_TAG}_is_user_provided": "true"}
            change = dg.AssetMaterialization(key, "It has changed since the last run.", tags=tags)
            instance.report_runless_asset_event(change)
            if key == SETTINGS:  # all is stale, and looking further might download a new model
                return
