"""Saves a slice as a file that [groups] can name, since a later run may find other slices."""

import os
import re

from gaplens.base.errors import InputError, suggest
from gaplens.home import Home
from gaplens.warehouse import records
from gaplens.warehouse.migration import open_migrated

_MEMBERSHIP = """
    select
        image_id,
        if(image_id in (select image_id from slice_images where slice = ?), 'in slice', 'rest')
    from images order by image_id
"""
_COLUMN = "slice"


def save_slice(home: Home, slice_name: str, name: str) -> dict[str, str]:
    """Writes HOME/slices/NAME.parquet, and returns the group's settings."""
    from gaplens.base.files import write_table

    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,79}", name) or name == "overall":
        raise InputError(
            f"A group cannot be saved as {name!r}. Use up to 80 letters, digits, '_' and '-'."
        )
    with open_migrated(home) as database:
        known = {row["slice"] for row in records(database, "from slices")}
        if not known:
            raise InputError("This audit has no slices. Run it with a model that has vectors.")
        if slice_name not in known:
            raise InputError(f"No slice is named {slice_name!r}. {suggest(slice_name, known)}")
        table = database.sql(_MEMBERSHIP, params=[slice_name]).to_arrow_table()
    path = home.slices / f"{name}.parquet"
    with home.locked():
        if os.path.lexists(path):  # even if gaplens wrote it, since a group may be using it
            raise InputError(f"{path} is there already. Choose another name, or remove that file.")
        home.written.claim(path)
        write_table(path, table.rename_columns(["image_id", _COLUMN]))
    return {"file": path.relative_to(home.root).as_posix(), "column": _COLUMN}
