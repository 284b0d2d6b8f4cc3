"""Where a photo's bytes are, whether they have changed, and reading them."""

import tarfile
import threading
from bisect import bisect_right
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import lru_cache
from itertools import accumulate
from typing import IO, NamedTuple
from weakref import finalize

import pyarrow as pa
import pyarrow.parquet as pq

from embeddings.errors import PhotoError
from embeddings.photos.storage import (
    ReadError,
    open_binary,
    open_seekable,
    reading,
    size_and_stamp,
    suffix_of,
)

ARROW_SUFFIXES = [".arrow", ".feather", ".ipc"]
MAX_BYTES = 256 * 2**20
MISSING = "the file is missing"
_TOO_LARGE = f"the file is larger than {MAX_BYTES // 2**20} MB"


class Photo(NamedTuple):
    """A file, a cell of a Parquet or Arrow file, or a member of a tar.

    `location` is a path or a URL. A member has its name as `column`, and its offset as `row`.
    """

    location: str
    column: str = ""
    row: int = 0


def stamp_photos(photos: Iterable[Photo]) -> tuple[dict[Photo, str], dict[Photo, str]]:
    """Returns a stamp for each photo that exists and a reason for each other one. None is read.

    A stamp changes when the file does. It is empty where the server gives no way to tell.
    """
    photos = list(photos)
    locations = {photo.location for photo in photos}
    remote = [location for location in locations if "://" in location]
    with ThreadPoolExecutor(16) as pool:
        found = dict(zip(remote, pool.map(_try_stamp, remote), strict=True))
    found |= {location: _try_stamp(location) for location in locations - found.keys()}
    stamps, faults = {}, {}
    for photo in photos:
        result = found[photo.location]
        if isinstance(result, str):
            faults[photo] = result
        elif not photo.column and result[0] > MAX_BYTES:
            faults[photo] = _TOO_LARGE
        else:
            stamps[photo] = result[1]
    return stamps, faults


def _try_stamp(location: str) -> tuple[int, str] | str:
    try:
        return size_and_stamp(location) or "the path is not a file"
    except ReadError as error:
        if error.is_missing:
            return MISSING
        return f"the file cannot be reached: {error.reason}"


class PhotoReader:
    """Reads photos from many threads. Cells and members are cheap when they are read in order."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._container = lru_cache(maxsize=4)(_Container)
        self._group = lru_cache(maxsize=16)(_read_group)

    def read(self, photo: Photo) -> bytes:
        try:
            content = self._read_part(photo) if photo.column else _read_file(photo.location)
        except ReadError as error:
            raise PhotoError(f"the file cannot be read: {error.reason}") from error
        if len(content) > MAX_BYTES:
            raise PhotoError(_TOO_LARGE)
        return content

    def _read_part(self, photo: Photo) -> bytes:
        with self._lock, reading(photo.location):
            container = self._container(photo.location)
            if container.suffix == ".tar":
                return _read_member(container.file, photo.row)
            if container.suffix in ARROW_SUFFIXES:
                cell = container.arrow[photo.column][photo.row].as_py()
            else:
                group = bisect_right(container.group_starts, photo.row) - 1
                cells = self._group(container, photo.column, group)
                cell = cells[photo.row - container.group_starts[group]].as_py()
        return (cell["bytes"] if isinstance(cell, dict) else cell) or b""


class _Container:
    """A file of many photos. It stays open, since opening it may mean downloading it."""

    def __init__(self, location: str) -> None:
        self.suffix = suffix_of(location)
        if self.suffix in ARROW_SUFFIXES:
            self.arrow = read_arrow(location)
            return
        stack = ExitStack()
        finalize(self, stack.close)
        self.file = stack.enter_context(open_seekable(location))
        if self.suffix != ".tar":
            self.parquet = pq.ParquetFile(self.file)
            groups = map(self.parquet.metadata.row_group, range(self.parquet.num_row_groups))
            self.group_starts = [0, *accumulate(group.num_rows for group in groups)]


def read_arrow(location: str) -> pa.Table:
    """Reads an Arrow stream, as Hugging Face saves one, or an Arrow file, as pandas and polars do.
    A local file is memory-mapped."""
    with open_binary(location) as file:
        content = file.read() if "://" in location else pa.memory_map(location).read_buffer()
        opener = pa.ipc.open_file if bytes(content[:6]) == b"ARROW1" else pa.ipc.open_stream
        return opener(content).read_all()


def _read_file(location: str) -> bytes:
    with open_binary(location) as file:
        return file.read(MAX_BYTES + 1)


def _read_member(file: IO[bytes], offset: int) -> bytes:
    file.seek(offset - tarfile.BLOCKSIZE)
    header = tarfile.TarInfo.frombuf(file.read(tarfile.BLOCKSIZE), "utf-8", "replace")
    return file.read(min(header.size, MAX_BYTES + 1))


def _read_group(container: _Container, column: str, group: int) -> pa.ChunkedArray:
    return container.parquet.read_row_group(group, [column])[column]
