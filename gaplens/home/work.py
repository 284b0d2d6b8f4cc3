"""The hidden folder of a home, which holds all working state and which gaplens owns whole."""

import os
from contextlib import AbstractContextManager
from pathlib import Path

from gaplens.base.errors import InputError

WORK_FOLDER = ".gaplens"
RECORD = "outputs.json"  # lists the visible files that gaplens wrote
PLAN = "migration.json"  # exists only until a migration has finished
_MARK = "made-by-gaplens"
# These may be there before the first run, as when a cache is copied from another home, or when
# `dagster dev` opens its storage.
_MAY_COME_FIRST = {"cache", "sources", "dagster"}


def make_work_folder(folder: Path) -> None:
    """Creates the folder and marks it as gaplens's. Refuses one that holds someone else's files."""
    if folder.is_symlink():
        # dbt's project is in this folder, and reaches the rest of the home by relative paths.
        raise InputError(
            f"{folder} is a link, and gaplens needs a folder there. Move it, or use another "
            f"--home. To keep the cache on another disk, make {folder / 'cache'} the link."
        )
    names = set(os.listdir(folder)) if folder.is_dir() else set()
    if _MARK in names:
        return
    if folder.is_file() or names - _MAY_COME_FIRST:
        raise InputError(
            f"gaplens needs the place of {folder}, which it did not write and will not replace. "
            "Move or rename what is there, or use another --home."
        )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARK).touch()


def run_lock(file: Path, root: Path) -> AbstractContextManager[object]:
    """Keeps other runs out of a home. The system releases the lock however the process ends."""
    from filelock import FileLock, Timeout

    try:
        return FileLock(file, timeout=0).acquire()
    except Timeout:
        raise InputError(
            f"Another run is under way in {root}. Wait for it, or use another --home."
        ) from None


def is_figure_memo(path: Path) -> bool:
    """Whether the file is a drawn figure that gaplens cached."""
    from gaplens.base.files import columns_of, is_plain_file

    return is_plain_file(path) and columns_of(path)[:3] == ["key", "svg", "png"]
