"""What several formats need: a file's text, and the header under a title."""

import json

from embeddings.photos.storage import open_binary
from gaplens.base.errors import InputError
from gaplens.catalog.files import IsKnown, Request, Row, Sheet, as_text

TITLE_ROWS = 50


def read_text(location: str, encoding: str) -> str:
    with open_binary(location) as file:
        content = file.read()
    try:
        # Left at its default, the setting gives way to a byte order mark.
        text = content.decode(json.detect_encoding(content) if encoding == "utf-8" else encoding)
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{location} is not {encoding} text ({error}). Save it as UTF-8, or set `encoding` "
            'under [dataset] in audit.toml, for example to "cp1252".'
        ) from None
    return text.removeprefix("\ufeff")


def header_rank(row: Row, is_known: IsKnown) -> tuple[int, int, int]:
    """The header has the most known names; failing any, the most cells; then it comes first."""
    names = [name for name in map(as_text, row[1]) if name]
    known = len({name for name in names if is_known(name)}) if len(names) > 1 else 0
    return known, (0 if known > 1 else len(names)), -row[0]


def under_header(request: Request, rows: list[Row]) -> Sheet:
    number, cells = max(
        rows[:TITLE_ROWS], key=lambda row: header_rank(row, request.is_known), default=(0, [])
    )
    header = [as_text(cell) for cell in cells]
    return Sheet(request.location, header, [row for row in rows if row[0] > number])
