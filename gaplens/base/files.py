"""Writes that a crash or a full disk cannot leave half done."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

PARTIAL = ".partial"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path that takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}{PARTIAL}")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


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
