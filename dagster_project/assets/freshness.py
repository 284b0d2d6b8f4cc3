"""No step builds on a stored result that other settings or files made.

parquet/fingerprints.json records what each asset was made from. A full run makes everything anew,
so only a run of part of the graph can be refused.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial

import dagster as dg

from dagster_project.assets.common import Refusal, announce, plainly
from dagster_project.assets.given import INPUTS
from gaplens.base.errors import some
from gaplens.base.files import write_bytes
from gaplens.home import Home
from gaplens.steps.fingerprints import Fingerprints
from gaplens.steps.plan import AuditPlan
from gaplens.steps.results import RESULT_TABLES
from gaplens.steps.sources import SOURCES

_OF_MODELS = {"rejected_rows", "absent_results", "photo_copies", "scores"}
_OF_MODELS |= {table.name for table in RESULT_TABLES}
_fingerprints = lru_cache(maxsize=1)(Fingerprints)


@contextmanager
def fingerprinted(
    context: dg.AssetExecutionContext, audit: AuditPlan, reads: Iterable[dg.AssetKey] | None = None
) -> Iterator[None]:
    """Refuses stale inputs, and records the step's assets once the block has made them. The inputs
    are its dependencies in the graph, unless `reads` names them."""
    made, deps = context.selected_asset_keys, context.assets_def.asset_deps
    inputs = {key for each in made for key in deps[each]} if reads is None else set(reads)
    audit.announce = partial(announce, context)
    with plainly():
        _refuse_stale(audit, inputs - made - {INPUTS})
        fingerprints = {key.to_user_string(): _expected(audit, key) for key in made}
        forget(audit.home, made)
        yield
    _write(audit.home, _read(audit.home) | fingerprints)


def _refuse_stale(audit: AuditPlan, keys: Iterable[dg.AssetKey]) -> None:
    recorded = _read(audit.home)
    stale = [
        key.to_user_string()
        for key in sorted(keys)
        if recorded.get(key.to_user_string()) != _expected(audit, key)
    ]
    if stale:
        raise Refusal(
            f"Out of date: {some(stale)}. The settings, the catalog or a model changed since, or "
            "it was never made. Press Reload definitions and Materialize all, or use `gaplens run`."
        )


def forget(home: Home, keys: Iterable[dg.AssetKey]) -> None:
    recorded, names = _read(home), {key.to_user_string() for key in keys}
    if names & recorded.keys():
        _write(home, {name: value for name, value in recorded.items() if name not in names})


def _expected(audit: AuditPlan, key: dg.AssetKey) -> str:
    now = _fingerprints(audit)
    match key.path:
        case [name] if name in SOURCES:
            return now.sources
        case ["image_vectors" | "text_vectors", model]:
            return now.models[model]
        case [name] if name in _OF_MODELS:
            return now.scores
    return now.results


def _read(home: Home) -> dict[str, str]:
    return json.loads(home.fingerprints.read_bytes()) if home.fingerprints.exists() else {}


def _write(home: Home, fingerprints: dict[str, str]) -> None:
    home.written.claim(home.fingerprints)
    write_bytes(home.fingerprints, json.dumps(fingerprints, indent=0, sort_keys=True).encode())
