"""The hidden folder of a home, which holds all working state and which gaplens owns whole."""

import os
from pathlib import Path

from gaplens.base.errors import InputError

WORK_FOLDER = ".gaplens"
_MARK = "made-by-gaplens"


def make_work_folder(folder: Path) -> None:
    """Creates the folder with a mark in it. An existing one must have the mark or be empty."""
    if folder.is_symlink():
        # dbt's project is in this folder, and reaches the rest of the home by relative paths.
        raise InputError(
            f"{folder} is a link, and gaplens needs a folder there. To keep the cache on another "
            f"disk, make {folder / 'cache'} the link."
        )
    if not folder.is_file():
        folder.mkdir(parents=True, exist_ok=True)
    if folder.is_file() or ((names := os.listdir(folder)) and _MARK not in names):
        raise InputError(
            f"gaplens needs the place of {folder}, which it did not write and will not replace. "
            "Move or rename what is there, or use another --home."
        )
    if not names:
        (folder / _MARK).touch()
