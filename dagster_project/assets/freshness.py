"""Keeps a step from building on a stored result that was made from other settings or files.

The home's state has the fingerprint that each asset was made from. A full run makes every asset
again, so only a run of part of the graph can be refused.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

import dagster as dg

from dagster_project.assets.common import Refusal, announce, input_errors_shown
from dagster_project.assets.dbt_translator import asset_key
from dagster_project.assets.given import INPUTS
from gaplens.base.errors import some
from gaplens.home import Home
from gaplens.home.state import changing_state, read_state
from gaplens.steps.dependencies import digest, fingerprint
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import RESULT_TABLES
from gaplens.steps.sources import SOURCES
from gaplens.warehouse.dbt_project import descendants
from gaplens.warehouse.own.files import is_own
from gaplens.warehouse.parsed import read_manifest

# The first part of the key of each asset up to the scores.
_UP_TO_SCORES = {
    *[*SOURCES, *(table.name for table in RESULT_TABLES), "image_vectors", "text_vectors"],
    *["rejected_rows", "absent_results", "photo_copies", "scores"],
}
# Python's assets that the user's SQL can change, each with what it counts as made from. A run's
# number is spent once its results are saved, so new estimates need a new `run_files`.
_ALL_OWN_SQL = "*"
_MADE_FROM = {
    "computed/run_files": "estimates",
    "warehouse": _ALL_OWN_SQL,
    "table_status": _ALL_OWN_SQL,
}
_UNFINISHED = "unfinished"


@contextmanager
def fingerprinted(
    context: dg.AssetExecutionContext,
    audit: AuditPlan,
    reads: Iterable[dg.AssetKey] | None = None,
    deletes: Iterable[dg.AssetKey] = (),
) -> Iterator[None]:
    """Refuses to run the block on stale assets, and records the step's own once it has made them.
    The assets that it reads are its parents in the graph, unless `reads` names them."""
    made, deps = context.selected_asset_keys, context.assets_def.asset_deps
    if reads is None:
        reads = [key for each in made for key in deps[each]]
    audit.run.announce = partial(announce, context)
    with input_errors_shown():
        _refuse_stale(audit, set(reads) - made - {INPUTS})
        fingerprints = _fingerprints(audit, made)
        with changing_state(audit.home.state) as state:
            state.assets |= {key.to_user_string(): _UNFINISHED for key in [*made, *deletes]}
        yield
    with changing_state(audit.home.state) as state:
        state.assets |= fingerprints


def forget(home: Home, keys: Iterable[dg.AssetKey]) -> None:
    """Records that these assets no longer exist."""
    with changing_state(home.state) as state:
        for key in keys:
            state.assets.pop(key.to_user_string(), None)


def _refuse_stale(audit: AuditPlan, keys: Iterable[dg.AssetKey]) -> None:
    recorded, expected = read_state(audit.home.state).assets, _fingerprints(audit, keys)
    remedy = "Choose Materialize all, or use `gaplens run`."
    if unfinished := [name for name in expected if recorded.get(name) == _UNFINISHED]:
        raise Refusal(f"The last run did not finish, and did not make {some(unfinished)}. {remedy}")
    if absent := [name for name in expected if name not in recorded]:
        raise Refusal(f"Not made yet: {some(absent)}. {remedy}")
    if stale := [name for name in expected if recorded[name] != expected[name]]:
        raise Refusal(
            f"Out of date: {some(stale)}. The settings, the catalog, a model or your SQL has "
            f"changed since. {remedy}"
        )


def _fingerprints(audit: AuditPlan, keys: Iterable[dg.AssetKey]) -> dict[str, str]:
    """The fingerprint that each asset would have if it were made now, by its name."""
    own_sql = audit.run.once("own SQL", lambda: _own_sql(audit.home))
    common = {is_early: fingerprint(audit, up_to_scores=is_early) for is_early in (True, False)}
    names = {key.to_user_string(): key.path[0] in _UP_TO_SCORES for key in sorted(keys)}
    return {
        name: digest(common[is_early], own_sql.get(_MADE_FROM.get(name, name)))
        for name, is_early in names.items()
    }


def _own_sql(home: Home) -> dict[str, list[object]]:
    """For each of dbt's assets, the user's models and sources that it is made from. An edit to one
    of them leaves every other asset up to date."""
    manifest = read_manifest(home)
    nodes = manifest["nodes"] | manifest["sources"]
    found: dict[str, list[object]] = {}
    for key, node in sorted(nodes.items()):
        if is_own(node) and node["resource_type"] != "test":
            definition = [key, *map(node.get, ["raw_code", "config", "relation_name"])]
            found.setdefault(_ALL_OWN_SQL, []).append(definition)
            for made in {key, *descendants(manifest, [key])} & nodes.keys():
                found.setdefault(asset_key(nodes[made]).to_user_string(), []).append(definition)
    return found
