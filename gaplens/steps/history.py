"""The results of earlier runs. Each run is one Parquet file in HOME/history, so it is kept whole
or not at all, and no later run writes to it."""

import hashlib
import os
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import count
from pathlib import Path

import numpy as np
import pyarrow as pa

from embeddings.cache.ledger import Ledger
from gaplens.base.errors import some
from gaplens.base.files import read_table, write_table
from gaplens.home import Home
from gaplens.steps.plan import AuditPlan
from gaplens.warehouse import Database

_RUN = """
    select
        $run::bigint as run,
        $at::timestamp as run_at,
        $version as gaplens_version,
        map($models::varchar[], $revisions::varchar[]) as model_revisions,
        (
            select printf('%016x', bit_xor(md5_number_lower(to_json(fact)))) from (
                select [image_id, cluster] as fact from images
                union all select [image_id, 'topic', topic] from image_topics
                union all select [image_id, 'group', dimension, level] from image_groups
            )
        ) as data_fingerprint,
        $photos::varchar as photos_fingerprint,
        images,
        is_sample,
        (select list(e order by model, prompt, metric, dimension, level) from estimates as e)
            as estimates,
        (select list(d order by model, prompt, metric, dimension) from disparities as d)
            as disparities
    from dataset_summary
"""
# For each table, the columns that must be equal and those that must be close.
_COMPARED = {
    "estimates": ("model prompt metric dimension level observations", "estimate ci_low ci_high"),
    "disparities": ("model prompt metric dimension worst_level verdict", "gap ci_low ci_high"),
}
# Sums differ in their last bits with the order in which threads add them up.
_NOISE = 1e-9


def all_runs(audit: AuditPlan, database: Database) -> pa.Table:
    """The kept runs, and then this one, unless the last had the same results."""
    home, found = audit.home, kept_runs(audit.home)
    kept = list(found.values())
    # A name that starts with a dot is the system's, as with macOS's `._` files.
    others = [p.name for p in sorted(home.history.glob("[!.]*.parquet")) if p not in found]
    if others:
        audit.announce(
            f"Note: the history leaves out {some(others)} in {home.history}: damaged, a copy, or "
            "not a run's file. Restore it, or move it out of that folder."
        )
    later = count(kept[-1]["run"][0].as_py() + 1 if kept else 1)
    models = sorted(audit.revisions)
    run = database.sql(
        _RUN,
        params={
            "run": next(number for number in later if not os.path.lexists(_path(home, number))),
            "at": datetime.now(UTC).replace(tzinfo=None, microsecond=0),
            "version": version("gaplens"),
            "models": models,
            "revisions": [audit.revisions[model] for model in models],
            "photos": _photos_fingerprint(audit),
        },
    ).to_arrow_table()
    is_new = not (kept and all(_is_same(table, kept[-1], run) for table in _COMPARED))
    kept = [each.select([c for c in each.column_names if c in run.column_names]) for each in kept]
    # Permissive, so that files from before a column was added still read.
    return pa.concat_tables([*kept, run[: int(is_new)]], promote_options="permissive")


def keep_latest_run(home: Home) -> None:
    """Just before its warehouse takes the old one's place: a run that fails leaves no trace, and
    no kill leaves out one that was published."""
    latest = read_table(home.table("run_files"))[-1:]
    if not os.path.lexists(path := _path(home, latest["run"][0].as_py())):
        write_table(path, latest)


def kept_runs(home: Home) -> dict[Path, pa.Table]:
    """Oldest first. A run's file is known by what it holds: one run, of the number in its name."""
    runs = {}
    for path in sorted(home.history.glob("[0-9]" * 6 + ".parquet")):
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError, pa.ArrowException):
            run = read_table(path)
            is_whole = all(_is_same(table, run, run) for table in _COMPARED)
            if is_whole and run["run"].to_pylist() == [int(path.stem)]:
                runs[path] = run
    return runs


def _path(home: Home, number: int) -> Path:
    return home.history / f"{number:06}.parquet"


def _is_same(table: str, *runs: pa.Table) -> bool:
    one, other = (pa.Table.from_struct_array(run[table].combine_chunks().flatten()) for run in runs)
    exact, figures = (names.split() for names in _COMPARED[table])
    return one.select(exact).equals(other.select(exact)) and all(
        np.allclose(one[name], other[name], rtol=_NOISE, atol=_NOISE / 1000, equal_nan=True)
        for name in figures
    )


def _photos_fingerprint(audit: AuditPlan) -> str | None:
    if not audit.encodes_photos:
        return None
    readings = Ledger(audit.home.cache, audit.settings.embedding.options).readings
    stamps = audit.photo_stamps[0]
    hashes = sorted(
        (image_id, reading.content_hash or "")
        for image_id, photo in audit.photos.items()
        if (reading := readings.get((photo, stamps.get(photo, ""))))
    )
    return hashlib.sha256(repr(hashes).encode()).hexdigest()[:16]
