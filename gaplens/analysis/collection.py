"""One model's vectors for the evaluated images, with their labels and clusters."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from embeddings.vectors.blocks import BLOCK_ROWS, Block, Matrix, read_blocks, read_vectors
from gaplens.base.files import read_table
from gaplens.warehouse import Database

Indices = NDArray[np.int64]
_COLUMNS_AT_ONCE = 64


@dataclass
class Collection:
    """The rows are sorted by a hash of each vector. So results do not depend on ids or on the
    catalog's order, and the first rows are a random sample."""

    ids: pa.Array
    vectors: Matrix
    twins: Indices  # images with identical vectors share a number; the numbers rise from 0
    clusters: Indices
    labels: sparse.csr_array  # a row for each image and a column for each topic
    topics: list[str]


def register_embedded(database: Database, image_vectors: Path) -> None:
    """Creates the view `embedded`, which lists the images that the model has a vector for."""
    database.register("embedded", read_table(image_vectors, ["image_id"]))


def read_collection(database: Database, image_vectors: Path) -> Collection:
    register_embedded(database, image_vectors)
    images = database.sql(
        """
        select image_id, cluster_id, labels
        from int_images inner join int_own_topics using (image_id)
        semi join embedded using (image_id) order by labels
        """
    ).to_arrow_table()
    topics = [topic for (topic,) in database.sql("from int_topics order by topic").fetchall()]
    ids, names = images["image_id"].combine_chunks(), images["labels"].combine_chunks()
    rows = pc.list_parent_indices(names).to_numpy()
    columns = pc.index_in(names.flatten(), pa.array(topics)).to_numpy()
    labels = sparse.csr_array(
        (np.ones(len(rows), np.float32), (rows, columns)), shape=(len(ids), len(topics))
    )
    vectors = rows_in_order(read_blocks(image_vectors), ids.to_pylist())
    return collect(ids, vectors, images["cluster_id"].to_numpy(), labels, topics)


def collect(
    ids: pa.Array, vectors: Matrix, clusters: Indices, labels: sparse.csr_array, topics: list[str]
) -> Collection:
    """Builds a `Collection`. It sorts `vectors` in place, since a copy may not fit in memory."""
    hashes = np.array([hashlib.sha1(row, usedforsecurity=False).digest() for row in vectors])
    order = np.argsort(hashes, kind="stable")
    for start in range(0, vectors.shape[1], _COLUMNS_AT_ONCE):
        columns = vectors[:, start : start + _COLUMNS_AT_ONCE]
        columns[:] = columns[order]
    twins, numbered = (np.unique(x[order], return_inverse=True)[1] for x in (hashes, clusters))
    return Collection(ids.take(order), vectors, twins, numbered, labels[order], topics)


def read_topic_vectors(path: Path, topics: list[str]) -> Matrix:
    by_topic = read_vectors(path)
    return np.stack([by_topic[topic] for topic in topics])


def rows_in_order(blocks: Iterable[Block], ids: list[str]) -> Matrix:
    """Gathers the vectors of these images into one matrix, in the order of `ids`."""
    positions = {image_id: at for at, image_id in enumerate(ids)}
    vectors = np.zeros((0, 0), np.float32)
    for block_ids, block in blocks:
        if not vectors.size:
            vectors = np.zeros((len(ids), block.shape[1]), np.float32)
        at = np.array([positions.get(image_id, -1) for image_id in block_ids])
        vectors[at[at >= 0]] = block[at >= 0]
    return vectors


def row_blocks(count: int) -> list[slice]:
    """Slices that cover so many rows, each small enough to compute on at once."""
    return [slice(start, start + BLOCK_ROWS) for start in range(0, count, BLOCK_ROWS)]
