"""A mask is stored as a photo is: in a file, in a cell of a table, or in a tar."""

import hashlib
import json
import uuid
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from embeddings.cache.memo import Memo
from embeddings.errors import PhotoError
from embeddings.photos.files import MISSING, Photo, PhotoReader, stamp_photos
from gaplens.base.errors import InputError


def name_of(file: Photo) -> str:
    """What a message calls the mask."""
    if not file.column:
        return file.location
    is_member = "." in file.column
    place = file.column if is_member else f"row {file.row + 1} of the column {file.column!r}"
    return f"{file.location} ({place})"


def stamp_masks(files: Iterable[Photo]) -> dict[Photo, str]:
    """A stamp for each of the masks that exists. Raises if one exists and cannot be used."""
    stamps, faults = stamp_photos(files)
    for file, fault in faults.items():
        if fault != MISSING:
            raise _unreadable(file, fault)
    return stamps


def read_bytes(reader: PhotoReader, file: Photo) -> bytes:
    try:
        return reader.read(file)
    except PhotoError as error:
        raise _unreadable(file, str(error)) from error


def hash_cache(root: Path) -> Memo:
    return Memo(root, ["hashes"])


def content_hashes(root: Path, stamps: Mapping[Photo, str]) -> dict[Photo, str]:
    """The SHA-256 of each mask. Only those with a new stamp, or with none, are read."""
    keys = {file: json.dumps([*file, stamp or uuid.uuid4().hex]) for file, stamp in stamps.items()}
    files = {keys[file]: file for file in sorted(keys)}
    hashes = hash_cache(root).values(files, partial(_hash, PhotoReader()))
    return {file: hashes[key] for file, key in keys.items()}


def _hash(reader: PhotoReader, file: Photo) -> str:
    return hashlib.sha256(read_bytes(reader, file)).hexdigest()


def _unreadable(file: Photo, reason: str) -> InputError:
    return InputError(
        f"Cannot use the mask {name_of(file)}: {reason}.\nCheck its path and your access to it. "
        "If it is a large NIfTI file, compress it as .nii.gz."
    )
