"""The columns of a table whose rows are pairs of photos."""

import re
from collections.abc import Callable, Sequence

from gaplens.data.columns import Table, plain_name
from gaplens.data.files import as_text

_SIDES = [("1", "2"), ("a", "b")]
_MORE_SIDES = [("x", "y"), ("left", "right")]
_PHOTO_NAME = re.compile(r"(image|img|photo|face|file|path|url)+(name|id)?")


def two_columns(
    header: Sequence[str], is_name: Callable[[str], object], sides: list[tuple[str, str]] = _SIDES
) -> list[str]:
    """Two headings such as `subject_1` and `subject_2`, whose common part passes `is_name`."""
    names = list(map(plain_name, header))
    for name in names:
        for first, second in sides:
            for side in re.finditer(first, name):
                stem, rest = name[: side.start()], name[side.end() :]
                if is_name(stem + rest) and stem + second + rest in names:
                    return [name, stem + second + rest]
    return []


def add_pair_ids(table: Table, may_count_rows: bool) -> None:
    """Gives the pairs ids if they have none: their two photos, where those tell them apart, and
    otherwise `FILE:ROW`. The latter is safe only if no other file must agree with it."""
    sheet, ids = table.sheet, []
    if table.positions.keys() & {"image_id", "path"}:
        return
    if photos := two_columns(sheet.header, _PHOTO_NAME.fullmatch, _SIDES + _MORE_SIDES):
        names = list(map(plain_name, sheet.header))
        sides = (map(as_text, sheet.columns[names.index(name)]) for name in photos)
        ids = ["|".join(pair).replace("\\", "/") for pair in zip(*sides, strict=True)]
    if len(set(ids)) < len(sheet.row_numbers):
        if not may_count_rows:
            return
        ids = [f"{sheet.name}:{row}" for row in sheet.row_numbers]
    table.positions["image_id"] = len(sheet.header)
    sheet.header = [*sheet.header, "pair_id"]
    sheet.columns.append(ids)
