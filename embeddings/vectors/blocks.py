"""Keyed unit vectors in Parquet, read and written a block at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from gaplens.base.files import replacing

Matrix = NDArray[np.float32]
Block = tuple[list[str], Matrix]

BLOCK_ROWS = 4096


def unit(vectors: NDArray[np.floating]) -> Matrix:
    precise = vectors.astype(np.float64)
    return (precise / np.linalg.norm(precise, axis=-1, keepdims=True)).astype(np.float32)


def to_arrow(vectors: Matrix) -> pa.ListArray:
    rows, width = vectors.shape
    return pa.ListArray.from_arrays(np.arange(rows + 1, dtype=np.int32) * width, vectors.ravel())


def vector_table(key: str, keys: Sequence[str], vectors: Matrix) -> pa.Table:
    return pa.table({key: pa.array(keys, pa.string()), "embedding": to_arrow(vectors)})


def write_blocks(
    path: Path, key: str, blocks: Iterable[Block], metadata: Mapping[str, str] | None = None
) -> None:
    schema = pa.schema({key: pa.string(), "embedding": pa.list_(pa.float32())}, metadata)
    with (
        replacing(path) as scratch,
        pq.ParquetWriter(scratch, schema, use_dictionary=False, compression="none") as writer,
    ):
        for keys, vectors in blocks:
            writer.write_table(vector_table(key, keys, vectors))


def read_blocks(path: Path) -> Iterator[Block]:
    with pq.ParquetFile(path, pre_buffer=False) as file:
        for batch in file.iter_batches(BLOCK_ROWS):
            values = batch["embedding"].flatten().to_numpy()
            yield batch.column(0).to_pylist(), values.reshape(len(batch), -1)


def read_vectors(path: Path) -> dict[str, Matrix]:
    """Reads a whole file into memory, which suits text vectors since they are few."""
    return {
        key: vector
        for keys, vectors in read_blocks(path)
        for key, vector in zip(keys, vectors, strict=True)
    }
