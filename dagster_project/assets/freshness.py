"""Keeps a step from building on a stored result that was made from other settings or files.

The home's state has the fingerprint that each asset was made from. A full run makes every asset
again, so only a run of part of the graph can be refused.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

import dagster as dg

from dagster_project.assets.common import Refusal, announce, plainly
from dagster_project.assets.given import INPUTS
from gaplens.base.errors import some
from gaplens.home import Home
from gaplens.home.state import changing_state, read_state
from gaplens.steps.dependencies import fingerprint
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import RESULT_TABLES
from gaplens.steps.sources import SOURCES

# The first part of the key of each asset up to the scores.
_UP_TO_SCORES = {
    *SOURCES,
    *(table.name for table in RESULT_TABLES),
    "image_vectors",
    "text_vectors",
}
_UP_TO_SCORES |= {"rejected_rows", "absent_results", "photo_copies", "scores"}


@contextmanager
def fingerprinted(
    context: dg.AssetExecutionContext, audit: AuditPlan, reads: Iterable[dg.AssetKey] | None = None
) -> Iterator[None]:
    """Refuses to run the block on stale assets, and records the step's own once it has made them.
    The assets that it reads are its parents in the graph, unless `reads` names them."""
    made, deps = context.selected_asset_keys, context.assets_def.asset_deps
    if reads is None:
        reads = [key for each in made for key in deps[each]]
    audit.run.announce = partial(announce, context)
    with plainly():
        _refuse_stale(audit, set(reads) - made - {INPUTS})
        fingerprints = _fingerprints(audit, made)
        forget(audit.home, made)
        yield
    with changing_state(audit.home.state) as state:
        state.assets |= fingerprints


def forget(home: Home, keys: Iterable[dg.AssetKey]) -> None:
    """Records that these assets no longer exist whole."""
    with changing_state(home.state) as state:
        for key in keys:
            state.assets.pop(key.to_user_string(), None)


def _refuse_stale(audit: AuditPlan, keys: Iterable[dg.AssetKey]) -> None:
    recorded, expected = read_state(audit.home.state).assets, _fingerprints(audit, keys)
    if stale := [name for name in expected if recorded.get(name) != expected[name]]:
        raise Refusal(
            f"Out of date: {some(stale)}. The settings, the catalog or a model changed since, or "
            "it was never made. Press Reload definitions and Materialize all, or use `gaplens run`."
        )


def _fingerprints(audit: AuditPlan, keys: Iterable[dg.AssetKey]) -> dict[str, str]:
    """The fingerprint that each asset would have if it were made now, by its name."""
    return {
        key.to_user_string(): fingerprint(audit, up_to_scores=key.path[0] in _UP_TO_SCORES)
        for key in sorted(keys)
    }
