"""What several formats need: a file's text, its header, and the cleaning of its cells."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest
from operator import itemgetter
from typing import IO, Any

from embeddings.photos.signatures import SignedUrl, concealed, may_identify
from embeddings.photos.storage import UNPACKERS, open_binary, suffix_of
from gaplens.base.errors import InputError
from gaplens.data.files import IsKnown, Request, Sheet, as_text

TITLE_ROWS = 50  # the header is looked for among this many rows
MAX_UNPACKED_BYTES = 2**30


def read_text(location: str, encoding: str) -> str:
    with open_binary(location) as file:
        unpack = UNPACKERS.get(suffix_of(location))
        content = _within_limit(unpack(file), location) if unpack else file.read()
    try:
        # A byte order mark overrides the default encoding, but not one that the user set.
        text = content.decode(json.detect_encoding(content) if encoding == "utf-8" else encoding)
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{location} is not {encoding} text ({error}). Save it as UTF-8, or set `encoding` "
            'under [dataset] in audit.toml, for example to "cp1252".'
        ) from None
    return text.removeprefix("\ufeff")


def _within_limit(file: IO[bytes], location: str) -> bytearray:
    """The file's content. The limit is there because a small file may unpack to any size."""
    content = bytearray()
    while chunk := file.read(2**20):
        content += chunk
        if len(content) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{location} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**20:,} MB. "
                "Unpack it yourself, or save it as Parquet."
            )
    return content


def header_rank(cells: Sequence[Any], is_known: IsKnown) -> tuple[int, int]:
    """How much a row looks like the header: by its known names, or failing two, by its length."""
    names = [name for name in map(as_text, cells) if name]
    known = len({name for name in names if is_known(name)}) if len(names) > 1 else 0
    return known, 0 if known > 1 else len(names)


def find_header(rows: Sequence[Sequence[Any]], is_known: IsKnown) -> int:
    """The position of the first row that looks most like the header. A title may lie above it."""
    ranks = [header_rank(cells, is_known) for cells in rows[:TITLE_ROWS]]
    return ranks.index(max(ranks))


def _whole_header(rows: Sequence[Sequence[Any]], is_known: IsKnown) -> tuple[list[str], int]:
    """The columns' names, and the position of the first row below them. In a header of several
    rows, each column takes its lowest name."""
    at = find_header(rows, is_known)
    header = list(map(as_text, rows[at]))
    if at:
        header = _stacked(rows[at - 1], header, header, is_known) or header
    while at + 1 < len(rows) and (names := _stacked(header, rows[at + 1], header, is_known)):
        header, at = names, at + 1
    return header, at + 1


def _stacked(
    upper: Sequence[Any], lower: Sequence[Any], header: list[str], is_known: IsKnown
) -> list[str] | None:
    """The names that two rows give together, or None if they are not one header. They are one if
    that adds a known name to `header` and loses none. They are also one if they have the shape
    of merged cells: names with a blank below, and names that span several names below."""
    pairs = list(zip_longest(map(as_text, upper), map(as_text, lower), fillvalue=""))
    names = [below or above for above, below in pairs]
    if set(filter(is_known, names)) > set(filter(is_known, header)):
        return names
    # For each column: T has a name on top only, U underneath only, and B in both rows.
    shape = "".join(" UTB"[2 * bool(above) + bool(below)] for above, below in pairs)
    is_merged = re.fullmatch("(T|BU+| )*", shape) and "T" in shape and "B" in shape
    return names if is_merged and any(is_known(a) for a, below in pairs if not below) else None


def under_header(request: Request, rows: Sequence[Sequence[Any]], numbers: list[int]) -> Sheet:
    """The header and the rows below it. Short rows are padded with None."""
    if not rows:
        return Sheet(request.location)
    header, start = _whole_header(rows, request.is_known)
    body, numbers = list(rows[start:]), numbers[start:]
    width, overlong = len(header), set()
    for at, cells in enumerate(body):
        if len(cells) < width:
            body[at] = [*cells, *[None] * (width - len(cells))]
        elif len(cells) > width and any(map(as_text, cells[width:])):
            overlong.add(numbers[at])
    columns = [list(map(itemgetter(at), body)) for at in range(width)]
    return Sheet(request.location, header, columns, numbers, overlong)


def columns_of(
    records: Sequence[Mapping[str, Any]], first: Sequence[str] = ()
) -> dict[str, list[Any]]:
    """The columns named in `first`, and then one for each other key that any record has."""
    names = dict.fromkeys(chain(first, chain.from_iterable(records)))
    return {name: [record.get(name) for record in records] for name in names}


def without_blank_rows(sheet: Sheet) -> Sheet:
    blank = [at for at, number in enumerate(sheet.row_numbers) if number not in sheet.overlong_rows]
    for cells in sheet.columns:
        blank = [at for at in blank if not as_text(cells[at])]
    return sheet.take(sorted(set(range(len(sheet.row_numbers))) - set(blank))) if blank else sheet


def conceal_signatures(sheet: Sheet) -> None:
    """Replaces each signed URL by a SignedUrl, which does not show its signature. URLs in a column
    that differ only in a token, which may be what names the photo, are told apart by its hash."""
    # The header is concealed too, because in a bare list of URLs it is the first of them.
    for column, cells in enumerate(sheet.columns):
        urls = {
            at: url
            for at, cell in enumerate(chain([sheet.header[column]], cells))
            if isinstance(cell, str)
            and "://" in cell
            and isinstance(url := concealed(cell.strip()), SignedUrl)
        }
        if not urls:
            continue
        tokens: dict[str, set[str]] = defaultdict(set)
        for url in filter(may_identify, urls.values()):
            tokens[url].add(url.signed)
        cells = [sheet.header[column], *cells]
        for at, url in urls.items():
            cells[at] = concealed(url, tells_apart=True) if len(tokens[url]) > 1 else url
        sheet.header[column], *sheet.columns[column] = cells


def read_json(location: str, encoding: str) -> Any:
    try:
        return json.loads(read_text(location, encoding))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{location} is not whole JSON ({error}). Export it again; or, if it has an object on "
            "each line, name it .jsonl."
        ) from None
