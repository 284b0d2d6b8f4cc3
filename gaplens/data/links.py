"""Photos at signed URLs. A signature is a secret that only the server may see."""

from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from embeddings.photos.files import Photo
from embeddings.photos.signatures import SignedUrl, concealed, may_identify, parameters
from gaplens.base.errors import InputError, some
from gaplens.data.arrays import first_row
from gaplens.data.rows import position_of


def signed_urls(rows: pa.Table, photos: Sequence[Photo | None]) -> dict[int, SignedUrl]:
    """The photos' signed URLs, by the position of their rows.

    Within a file, URLs that differ only in a token are kept apart. In two files they would be taken
    for one photo, so that is refused.
    """
    urls = {
        at: photo.location
        for at, photo in enumerate(photos)
        if photo and isinstance(photo.location, SignedUrl)
    }
    first_positions: dict[str, int] = {}
    for at, url in urls.items():
        first = first_positions.setdefault(url, at) if may_identify(url) else at
        if urls[first].signed != url.signed:
            raise InputError(
                f"{position_of(first_row(rows[first:]))} and {position_of(first_row(rows[at:]))} "
                f"have {url} with different tokens. If they are two photos, list both in one "
                "file. If they are one, keep one row."
            )
    return urls


def query_notes(rows: pa.Table, signed: Mapping[int, SignedUrl]) -> Iterator[str]:
    """Notes on URLs that serve as ids. Their queries may hold a secret of an unknown name."""
    ids = rows["image_id"]
    is_url = pc.match_substring(ids, "://")
    rows = rows.filter(pc.and_(is_url, pc.equal(ids, pc.struct_field(rows["photo"], "location"))))
    urls = list(map(signed.get, rows["catalog_row"].to_pylist(), rows["image_id"].to_pylist()))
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
