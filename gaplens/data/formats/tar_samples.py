"""A tar's members as WebDataset's samples: `a.jpg` and `a.json` are the sample `a`."""

import io
import json
import posixpath
import tarfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from embeddings.photos.decode import SUFFIXES
from embeddings.photos.files import Photo
from embeddings.photos.storage import open_seekable
from gaplens.base.errors import first_line, for_example, some
from gaplens.base.iterables import grouped
from gaplens.data.files import Sheet

Sample = dict[str, Any]  # its columns; names that start with a dot, such as ".fault", are our own
_METADATA = {"cls", "npy", "json"}


class _Member(NamedTuple):
    """`a.rgb.jpg` has the key `a`, the field `.rgb` and the extension `jpg`."""

    key: str
    field: str
    extension: str
    photo: Photo | None
    metadata: bytes | None
    is_file: bool


def read_samples(sheet: Sheet) -> list[Sample]:
    """The shard's samples. Also fills in the sheet's notes and the names of its photo columns."""
    by_key = grouped((member.key, member) for member in _members(sheet.location))
    parts = [part for members in by_key.values() for part in _split_at_dotted_keys(members)]
    if any(members[0].key not in by_key for members in parts):
        sheet.notes.append(
            "Some of the shards' keys hold a dot, as in 22.05.jpg with 22.05.json. Each such pair "
            "is read as a sample of its own, though WebDataset ends a key at the first dot."
        )
    images = [member for members in parts for member in members if member.photo]
    fields = {member.field for member in images}
    main = next(iter(fields)) if len(fields) == 1 else ""
    others = sorted({_column(member) for member in images if member.field != main})
    if others and main not in fields:
        sheet.photo_columns = others
    elif others:
        sheet.notes.append(
            "A sample's key ends at its first dot, and its image is the one with a plain "
            f"extension. To audit another image instead, name it as `path` under "
            f"[dataset.columns].{for_example(others)}"
        )
    return [_sample(members, main, sheet.photo_columns) for members in parts]


def as_columns(record: Sample) -> Sample:
    """A sample's metadata, without fields whose names would collide with its key or image."""
    return {n: v for n, v in record.items() if n != "image" and n.lower() != "image_id"}


def _members(location: str) -> Iterator[_Member]:
    """Reads the small members, and notes where each image lies."""
    keys = set()
    with open_seekable(location, 2**23) as file, tarfile.open(fileobj=file, mode="r:") as tar:
        for member in tar:
            folder, name = posixpath.split(posixpath.normpath(member.name))
            stem = name.partition(".")[0]
            if member.isdir() or not stem or name.startswith("__"):
                continue
            field, _, extension = name.removeprefix(stem).rpartition(".")
            extension, photo, metadata = extension.lower(), None, None
            if f".{extension}" in SUFFIXES:
                photo = Photo(location, member.name, member.offset_data)
            elif extension in _METADATA and not (field and extension == "npy"):  # skips depth.npy
                file.seek(member.offset_data)
                metadata = file.read(member.size)
            keys.add(key := posixpath.join(folder, stem))
            yield _Member(key, field, extension, photo, metadata, member.isreg())
        # tarfile stops without an error where the file is cut off, or a header is damaged.
        file.seek(tar.offset)
        if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError(f"it is cut off or damaged after {len(keys):,} samples")


def _split_at_dotted_keys(members: list[_Member]) -> list[list[_Member]]:
    """Splits the members of one key into samples, if their real keys hold a dot. `22.05.jpg` and
    `22.05.json` are the sample `22.05`, provided that no member is named plain `22`."""
    with_images = {member.field for member in members if member.photo}
    is_plain = any(not member.field for member in members)
    if is_plain or not with_images or with_images != _fields_with_metadata(members):
        return [members]
    parts: dict[str, list[_Member]] = defaultdict(list)
    for member in members:
        if member.field in with_images:
            parts[member.field].append(member._replace(key=member.key + member.field, field=""))
    return list(parts.values())


def _fields_with_metadata(members: Sequence[_Member]) -> set[str]:
    """The fields, such as `.05`, that have both an image and metadata."""
    with_images = {member.field for member in members if member.photo and member.field}
    return {member.field for member in members if member.metadata is not None} & with_images


def _sample(members: Sequence[_Member], main: str, photo_columns: Sequence[str]) -> Sample:
    """One sample's columns. The image whose field is `main` becomes the column `image`."""
    key = members[0].key
    sample: Sample = {"image_id": key}
    for member in members:
        if not member.is_file:
            sample[".fault"] = f"{key}.{_column(member)} is a link, not a file"
        elif member.photo:
            column = "image" if member.field == main else _column(member)
            if isinstance(sample.get(column), Photo):
                sample[".fault"] = "the sample has two images"
            sample[column] = member.photo
        elif member.metadata is not None and not member.field:
            try:
                sample = _with_metadata(sample, member.extension, member.metadata)
            except (ValueError, TypeError, EOFError) as error:
                sample[".fault"] = f"its .{member.extension} cannot be read: {first_line(error)}"
    dotted = sorted(key + field for field in _fields_with_metadata(members) - {main})
    if dotted and "image" in sample:
        sample[".fault"] = (
            f"a key ends at its first dot, so {some(dotted)} would be part of this sample: take "
            "the dots out of the keys"
        )
    elif not any(column in sample for column in photo_columns):
        has_others = any(member.photo for member in members)
        reason = " with a plain extension: a key ends at its first dot" if has_others else ""
        sample.setdefault(".fault", f"the sample has no image{reason}")
    return sample


def _column(member: _Member) -> str:
    return f"{member.field}.{member.extension}".removeprefix(".")


def _with_metadata(sample: Sample, extension: str, content: bytes) -> Sample:
    if extension == "cls":
        return sample | {"cls": int(content)}
    if extension == "npy":
        return sample | {".npy": np.load(io.BytesIO(content)).ravel().tolist()}
    return as_columns({**json.loads(content)}) | sample
