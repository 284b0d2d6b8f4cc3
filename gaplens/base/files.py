"""Writes that a crash or a full disk cannot leave half done."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

# DuckDB keeps its log beside the file that it writes.
_SCRATCH = re.compile(r"\.[0-9a-f]{32}\.partial(\.wal)?")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path that takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def delete_scratch_files(folder: Path, pattern: str) -> None:
    """Deletes the scratch files that `replacing` leaves behind if its process is killed."""
    for path in folder.glob(f"{pattern}.partial*"):
        if _SCRATCH.fullmatch(path.name) and is_plain_file(path):
            path.unlink()


def delete_database(path: Path) -> None:
    for file in (path, path.with_name(f"{path.name}.wal")):
        file.unlink(missing_ok=True)


def is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def write_table(path: Path, table: pa.Table) -> None:
    with replacing(path) as scratch:
        pq.write_table(table, scratch)


def read_table(path: Path, columns: list[str] | None = None) -> pa.Table:
    # Not pq.read_table, which would take a folder named `a=b` for a partition.
    with pq.ParquetFile(path) as file:
        return file.read(columns)


def columns_of(path: Path) -> list[str]:
    """A Parquet file's column names. The list is empty if the file is absent or is not Parquet."""
    try:
        return list(pq.read_schema(path).names)
    except (OSError, pa.ArrowException):
        return []
