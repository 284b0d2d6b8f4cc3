"""Each row's id and photo. The signature of a photo's URL is a secret for the server alone."""

import os
import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from embeddings.photos.files import Photo
from embeddings.photos.signatures import SignedUrl, concealed, may_identify, parameters
from gaplens.base.errors import InputError, some
from gaplens.data.arrays import first_row
from gaplens.data.columns import Table
from gaplens.data.files import Sheet, as_text, below_common_folder, locate
from gaplens.data.rows import position_of

Identities = tuple[list[str], list[Photo | None]]  # an id and a photo for each row


def identify(tables: Sequence[Table], image_root: str | None) -> Identities:
    """The ids and photos of all the tables' rows, in order."""
    found = [_identify(table, image_root) for table in tables]
    # Each split may have a `0.jpg`, and each shard a key `0`. Such ids get a prefix only if they
    # clash, so that a model's results can usually name an image by its plain path or key.
    local = [
        (table.sheet, identities)
        for table, identities in zip(tables, found, strict=True)
        if "image_id" not in table.positions or table.sheet.has_local_ids
    ]
    if len(local) > 1 and _do_ids_clash([identities for _, identities in local]):
        _prefix_ids(local)
    ids, photos = zip(*found, strict=True)
    return list(chain(*ids)), list(chain(*photos))


def other_ids(tables: Sequence[Table]) -> dict[str, list[str]]:
    """Each row's text in the columns that could name its image but are not its id, by column."""
    found = [table.other_ids() for table in tables]
    return {
        name: [
            text
            for table, columns in zip(tables, found, strict=True)
            for text in columns.get(name, [""] * len(table.row_numbers))
        ]
        for name in sorted(set().union(*found))
    }


def no_shared_ids(location: str, setting: str, ids: Iterable[str], known: set[str]) -> InputError:
    """The error for a file that should be about the catalog's images and has none of their ids."""
    return InputError(
        f"{location}, which {setting} names, has none of the catalog's ids.\n"
        f"  Its ids:       {some(map(repr, sorted(ids)), 3)}\n"
        f"  The catalog's: {some(map(repr, sorted(known)), 3)}\n"
        "Write them as the catalog does, in a column named image_id."
    )


def _identify(table: Table, image_root: str | None) -> Identities:
    """With no column of ids, a row is named by its path, or by its number if it holds its photo."""
    sheet = table.sheet
    paths = _paths(table, "path")
    if "image_id" in table.positions:
        ids = table.ids()
    elif table.heading("path") in sheet.photo_columns:
        ids = [f"{sheet.name}:{row}".strip() for row in sheet.row_numbers]
    else:
        ids = list(map(as_text, paths))
    return ids, _photos(paths, image_root or sheet.folder)


def files_in(table: Table, role: str, image_root: str | None) -> list[Photo | None]:
    """The file that each row names in this column, found as its photo would be."""
    return _photos(_paths(table, role), image_root or table.sheet.folder)


def _paths(table: Table, role: str) -> list[Photo | str]:
    return [
        cell if isinstance(cell, Photo | SignedUrl) else as_text(cell).replace("\\", "/")
        for cell in table.column(role)
    ]


def _photos(paths: Sequence[Photo | str], root: str) -> list[Photo | None]:
    """The photo at each path. On other systems than Windows, a path with a drive is taken to start
    after the folder that has the root's name, or else after the folders that all such paths share.
    """
    foreign = [p for p in paths if p and isinstance(p, str) and os.name != "nt" and _has_drive(p)]
    marker = f"/{posixpath.basename(root.rstrip('/'))}/"
    local = {
        path: path.rpartition(marker)[2] if marker in path else below
        for path, below in zip(foreign, below_common_folder(foreign), strict=True)
    }

    def photo_at(path: str) -> Photo | None:
        return Photo(locate(local.get(path, path), root)) if path else None

    return [path if isinstance(path, Photo) else photo_at(path) for path in paths]


def _has_drive(path: str) -> bool:
    return path[1:3] == ":/" or (path.startswith("//") and not os.path.exists(path))


def _do_ids_clash(files: Sequence[Identities]) -> bool:
    """Whether two files give one id to different photos."""
    owners: dict[str, tuple[int, Photo | None]] = {}
    for file, (ids, photos) in enumerate(files):
        for image_id, photo in zip(ids, photos, strict=True):
            first_file, first_photo = owners.setdefault(image_id, (file, photo))
            if image_id and first_file != file and first_photo != photo:
                return True
    return False


def _prefix_ids(files: Sequence[tuple[Sheet, Identities]]) -> None:
    """Puts the shard's name before each key, and the file's folder before each path."""
    folders = below_common_folder([f"{sheet.folder}/" for sheet, _ in files])
    for folder, (sheet, (ids, _)) in zip(folders, files, strict=True):
        prefix = f"{sheet.name}:" if sheet.has_local_ids else folder
        ids[:] = [image_id and prefix + image_id for image_id in ids]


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
