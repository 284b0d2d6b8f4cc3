"""Files by path or URL. Whatever goes wrong while one is open is a ReadError that names it."""

import bz2
import gzip
import lzma
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

import fsspec
import pyarrow as pa

from embeddings.photos import web
from gaplens.base.errors import InputError, first_line

# What file systems offer to tell one version of a file from the next.
_VERSION_KEYS = {"etag", "last-modified", "lastmodified", "mtime", "generation", "blob_id"}
UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": partial(pa.CompressedInputStream, compression="zstd"),
}


class ReadError(InputError):
    def __init__(self, location: str, error: Exception) -> None:
        self.is_missing = isinstance(error, FileNotFoundError | NotADirectoryError)
        self.is_forbidden = isinstance(error, PermissionError) and "://" in location
        self.reason = web.root_reason(error)
        check = "Check that it is a whole file of the kind that its name says"
        if "://" in location:
            check += ", and that you may read it. If the server is busy, run again later"
        super().__init__(
            f"There is no file at {location}. Correct its path."
            if self.is_missing
            else f"Cannot read {location}: {self.reason}\n{check}."
        )


@contextmanager
def reading(location: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each file system and each parser has errors of its own
        raise ReadError(location, error) from error


def is_web(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def without_query(location: str) -> str:
    return location.partition("?")[0] if is_web(location) else location


def suffix_of(location: str) -> str:
    return os.path.splitext(without_query(location))[1].lower()


def unpacked_suffix(location: str) -> str:
    """`.csv` for `a.csv.gz` too."""
    stem, suffix = os.path.splitext(without_query(location))
    return suffix_of(stem) if suffix.lower() in UNPACKERS else suffix.lower()


def file_system(location: str) -> tuple[fsspec.AbstractFileSystem, str]:
    """Returns the file system, and the path within it."""
    try:
        return fsspec.url_to_fs(location, use_listings_cache=False)
    except (ImportError, ValueError) as error:
        raise InputError(
            f"Cannot read {location}: {first_line(error)}\n"
            "Install the package for this kind of URL, such as s3fs for s3://, or correct it."
        ) from error


def forget_listings() -> None:
    """Drops fsspec's cached file systems, whose listings would hide a changed file. Some of them
    ignore `use_listings_cache`."""
    for kind in list(fsspec.registry.values()):
        kind.clear_instance_cache()


@contextmanager
def open_binary(location: str) -> Iterator[IO[bytes]]:
    """Opens a file to read from start to end. Unlike fsspec.open, it does not expand `*` or `[`."""
    opener = partial(web.streamed, is_packed=suffix_of(location) in UNPACKERS)
    with reading(location), (opener if is_web(location) else _open)(location) as file:
        yield file


@contextmanager
def open_seekable(location: str, read_ahead: int = 2**16) -> Iterator[IO[bytes]]:
    """Opens a file for random access. `read_ahead` is the least that one request fetches."""
    opener = web.seekable if is_web(location) else _open
    with reading(location), opener(location, read_ahead) as file:
        yield file


def size_and_stamp(location: str) -> tuple[int, str] | None:
    """Returns None if it is not a file. The stamp is empty if a server gives no version."""
    with reading(location):
        if is_web(location):
            size, marks = web.version(location)
        elif "://" in location:
            system, path = file_system(location)
            info = system.info(path)
            if info["type"] == "directory":
                return None
            size = info.get("size") or 0
            marks = [str(info[key]) for key in sorted(info) if key.lower() in _VERSION_KEYS]
        elif stat.S_ISREG((status := os.stat(location)).st_mode):
            # ctime catches a replacement that keeps size and mtime, as `cp -p` can.
            size, marks = status.st_size, [str(status.st_mtime_ns), str(status.st_ctime_ns)]
        else:
            return None
    return size, ":".join([str(size), *marks]) if marks else ""


def is_file(location: str) -> bool:
    """Raises ReadError if it cannot tell, as when a server is busy."""
    try:
        return size_and_stamp(location) is not None
    except ReadError as error:
        if error.is_missing:
            return False
        raise


def _open(location: str, read_ahead: int | None = None) -> IO[bytes]:
    if "://" not in location:
        return open(location, "rb")
    system, path = file_system(location)
    return system.open(path, "rb", block_size=read_ahead)
