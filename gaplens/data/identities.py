"""Each row's id and photo."""

import os
import posixpath
from collections.abc import Iterable, Sequence
from itertools import chain

from embeddings.photos.files import Photo
from embeddings.photos.signatures import SignedUrl
from gaplens.base.errors import InputError, some
from gaplens.data.columns import Table
from gaplens.data.files import Sheet, as_text, below_common_folder, locate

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
    paths = [
        cell if isinstance(cell, Photo | SignedUrl) else as_text(cell).replace("\\", "/")
        for cell in table.column("path")
    ]
    if "image_id" in table.positions:
        ids = table.ids()
    elif table.heading("path") in sheet.photo_columns:
        ids = [f"{sheet.name}:{row}".strip() for row in sheet.row_numbers]
    else:
        ids = list(map(as_text, paths))
    return ids, _photos(paths, image_root or sheet.folder)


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
