"""The results of earlier runs. Each run is one Parquet file in HOME/history, so it is kept whole
or not at all, and no later run writes to it."""

import hashlib
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import count
from pathlib import Path

import numpy as np
import pyarrow as pa

from gaplens.base.errors import some
from gaplens.base.files import read_table, write_table
from gaplens.data.photos import Photos
from gaplens.home import Home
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


def all_runs(
    home: Home,
    database: Database,
    revisions: Mapping[str, str],
    photos: Photos | None,
    announce: Callable[[str], None],
) -> pa.Table:
    """The kept runs, and then this one, unless the last had the same results. `photos` is None if
    no encoder has read them."""
    found = kept_runs(home)
    kept = list(found.values())
    # A name that starts with a dot is the system's, as with macOS's `._` files.
    others = [p.name for p in sorted(home.history.glob("[!.]*.parquet")) if p not in found]
    if others:
        announce(
            f"Note: the history leaves out {some(others)} in {home.history}: damaged, a copy, or "
            "not a run's file. Restore it, or move it out of that folder."
        )
    later = count(kept[-1]["run"][0].as_py() + 1 if kept else 1)
    models = sorted(revisions)
    run = database.sql(
        _RUN,
        params={
            "run": next(number for number in later if not os.path.lexists(_path(home, number))),
            "at": datetime.now(UTC).replace(tzinfo=None, microsecond=0),
            "version": version("gaplens"),
            "models": models,
            "revisions": [revisions[model] for model in models],
            "photos": photos and _photos_fingerprint(photos),
        },
    ).to_arrow_table()
    is_new = not (kept and all(_is_same(table, kept[-1], run) for table in _COMPARED))
    kept = [each.select([c for c in each.column_names if c in run.column_names]) for each in kept]
    # Permissive, so that files from before a column was added still read.
    return pa.concat_tables([*kept, run[: int(is_new)]], promote_options="permissive")


def keep_latest_run(home: Home) -> None:
    """Saves this run to the history. It is called just before the new warehouse replaces the old,
    so a failed run leaves no trace, and a published run is never missing after a kill."""
    latest = read_table(home.table("run_files"))[-1:]
    if not os.path.lexists(path := _path(home, latest["run"][0].as_py())):
        write_table(path, latest)


def kept_runs(home: Home) -> dict[Path, pa.Table]:
    """The kept runs, oldest first. A file counts only if it holds the one run that its name
    says."""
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


def _photos_fingerprint(photos: Photos) -> str:
    hashes = sorted((image_id, each or "") for image_id, each in photos.known_hashes().items())
    return hashlib.sha256(repr(hashes).encode()).hexdigest()[:16]
