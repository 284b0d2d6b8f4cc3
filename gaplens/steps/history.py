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

import duckdb
import pyarrow as pa

from gaplens.base.errors import some
from gaplens.base.files import read_table, write_table
from gaplens.data.photos import Photos
from gaplens.home import Home
from gaplens.warehouse import CONFIG, open_build
from gaplens.warehouse.empty import create_empty
from gaplens.warehouse.parsed import read_manifest

_SOURCE = "source.gaplens.provenance.run_files"
_HEADER = """
    insert into run_files by name
    select
        $run::bigint as run,
        $at::timestamp as run_at,
        $version as gaplens_version,
        map($models::varchar[], $revisions::varchar[]) as model_revisions,
        $photos::varchar as photos_fingerprint
"""
# Every run's file has these two lists of rows, with at least these columns.
_RESULTS = {
    "estimates": "model prompt metric dimension level observations estimate ci_low ci_high",
    "disparities": "model prompt metric dimension worst_level verdict gap ci_low ci_high",
}


def runs_and_header(
    home: Home,
    revisions: Mapping[str, str],
    photos: Photos | None,
    announce: Callable[[str], None],
) -> pa.Table:
    """The kept runs, and then a row with what is known of this run before dbt starts. The model
    `recorded_runs` adds its results. `photos` is None if no encoder has read them."""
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
    values = {
        "run": next(number for number in later if not os.path.lexists(_path(home, number))),
        "at": datetime.now(UTC).replace(tzinfo=None, microsecond=0),
        "version": version("gaplens"),
        "models": models,
        "revisions": [revisions[model] for model in models],
        "photos": photos and _photos_fingerprint(photos),
    }
    with duckdb.connect(config=CONFIG) as database:
        create_empty(database, read_manifest(home)["sources"][_SOURCE] | {"schema": "main"})
        header = database.execute(_HEADER, values).table("run_files").to_arrow_table()
    kept = [run.select([c for c in run.column_names if c in header.column_names]) for run in kept]
    # Permissive, so that files from before a column was added still read.
    return pa.concat_tables([*kept, header], promote_options="permissive")


def keep_latest_run(home: Home) -> None:
    """Saves this run to the history. It is called just before the new warehouse replaces the old,
    so a failed run leaves no trace, and a published run is never missing after a kill."""
    with open_build(home) as database:
        latest = database.sql("from recorded_runs order by run desc limit 1").to_arrow_table()
    if not os.path.lexists(path := _path(home, latest["run"][0].as_py())):
        write_table(path, latest)


def kept_runs(home: Home) -> dict[Path, pa.Table]:
    """The kept runs, oldest first. A file counts only if it holds the one run that its name
    says."""
    runs = {}
    for path in sorted(home.history.glob("[0-9]" * 6 + ".parquet")):
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError, pa.ArrowException):
            run = read_table(path)
            if _has_results(run) and run["run"].to_pylist() == [int(path.stem)]:
                runs[path] = run
    return runs


def _path(home: Home, number: int) -> Path:
    return home.history / f"{number:06}.parquet"


def _has_results(run: pa.Table) -> bool:
    return all(
        {*names.split()} <= {*run[table].type.value_type.names} for table, names in _RESULTS.items()
    )


def _photos_fingerprint(photos: Photos) -> str:
    hashes = sorted((image_id, each or "") for image_id, each in photos.known_hashes().items())
    return hashlib.sha256(repr(hashes).encode()).hexdigest()[:16]
