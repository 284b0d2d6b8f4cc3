"""Which column has the photos, in a file that holds images itself."""

import json

from gaplens.base.errors import InputError, some
from gaplens.data.columns import CATALOG_NAMES, Table, plain_name


def choose_photo_column(table: Table) -> None:
    """For a user who has named none. A mask or a depth map looks like any other image."""
    sheet = table.sheet
    if len(sheet.photo_columns) > 1:
        paths = table.heading("path")
        example = paths if paths in sheet.photo_columns else sheet.photo_columns[0]
        raise InputError(
            f"{sheet.location} has images in the columns {some(map(repr, sheet.photo_columns))}. "
            "Name the one to audit in audit.toml under [dataset.columns], as in "
            f"path = {json.dumps(example, ensure_ascii=False)}."
        )
    for name in sheet.photo_columns:
        is_usual = plain_name(name) in map(plain_name, CATALOG_NAMES["path"])
        if (paths := table.heading("path")) and not is_usual:
            sheet.notes.append(
                f"The photos are read from the column {name!r}, not from {paths!r}. To change "
                "that, name `path` under [dataset.columns]."
            )
        table.positions["path"] = sheet.header.index(name)
