"""Signed URLs among a table's cells. From here on, only a request sees the signature."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from embeddings.photos.signatures import SignedUrl, concealed, may_identify, parameters
from gaplens.base.errors import InputError, some
from gaplens.data.entry import Entry
from gaplens.data.files import Sheet


def conceal_signatures(sheet: Sheet) -> None:
    # A bare list of URLs has its first for a header.
    rows = [sheet.header, *(cells for _, cells in sheet.rows)]
    found = {
        (row, at): url
        for row, cells in enumerate(rows)
        for at, cell in enumerate(cells)
        if isinstance(cell, str)
        and "://" in cell
        and isinstance(url := concealed(cell.strip()), SignedUrl)
    }
    tokens: dict[tuple[int, str], set[str]] = defaultdict(set)
    for (_, at), url in found.items():
        if may_identify(url):
            tokens[at, url].add(url.signed)
    for (row, at), url in found.items():
        cells = list(sheet.rows[row - 1][1]) if row else sheet.header
        cells[at] = concealed(url, tells_apart=True) if len(tokens[at, url]) > 1 else url
        if row:
            sheet.rows[row - 1] = sheet.rows[row - 1][0], cells


def check_tokens(entries: Sequence[Entry]) -> None:
    """Within a file, URLs that only a token tells apart stay apart. Across files they would not."""
    first: dict[str, tuple[str, Entry]] = {}
    for entry in entries:
        url = entry.photo and entry.photo.location
        if isinstance(url, SignedUrl) and may_identify(url):
            whole, other = first.setdefault(url, (url.signed, entry))
            if whole != url.signed:
                raise InputError(
                    f"{other.file}, row {other.file_row} and {entry.file}, row {entry.file_row} "
                    f"have {url} with different tokens. If they are two photos, list both in one "
                    "file. If they are one, keep one row."
                )


def query_notes(entries: Sequence[Entry]) -> Iterator[str]:
    """No list of the names that signatures go by is complete."""
    urls = [e.photo.location for e in entries if e.photo and e.photo.location == e.image_id]
    remedy = "add an id column, since ids are exported and must not change."
    if names := sorted({name for url in urls for name in parameters(url)}):
        yield (
            f"The photos' URLs are their ids, with the query's {some(map(repr, names))}. If any of "
            f"that is secret or expires, {remedy}"
        )
    if hashed := [url for url in urls if isinstance(url, SignedUrl) and url != concealed(url)]:
        yield (
            f"{len(hashed):,} URLs differ only in a token, so each is a photo of its own, with a "
            f"hash of the token in its id. If the tokens expire, {remedy}"
        )
