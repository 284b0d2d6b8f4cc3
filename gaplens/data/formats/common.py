"""What several formats need: a file's text, and the header under a title."""

import json
from typing import IO

from embeddings.photos.storage import UNPACKERS, open_binary, suffix_of
from gaplens.base.errors import InputError
from gaplens.data.files import IsKnown, Request, Row, Sheet, as_text

TITLE_ROWS = 50
MAX_UNPACKED_BYTES = 2**30


def read_text(location: str, encoding: str) -> str:
    with open_binary(location) as file:
        unpack = UNPACKERS.get(suffix_of(location))
        content = _within_limit(unpack(file), location) if unpack else file.read()
    try:
        # Left at its default, the setting gives way to a byte order mark.
        text = content.decode(json.detect_encoding(content) if encoding == "utf-8" else encoding)
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{location} is not {encoding} text ({error}). Save it as UTF-8, or set `encoding` "
            'under [dataset] in audit.toml, for example to "cp1252".'
        ) from None
    return text.removeprefix("\ufeff")


def _within_limit(file: IO[bytes], location: str) -> bytearray:
    """A small file may unpack to more than the memory holds."""
    content = bytearray()
    while chunk := file.read(2**20):
        content += chunk
        if len(content) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{location} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**20:,} MB. "
                "Unpack it yourself, or save it as Parquet."
            )
    return content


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
