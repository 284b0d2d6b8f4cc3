"""A cell is the set of images that share some keys, such as a topic, a country and a quartile.
Its vector is the mean of their unit vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from embeddings.vectors.blocks import Matrix, read_blocks
from gaplens.analysis.collection import register_embedded
from gaplens.data.paper import INCOME_BINS
from gaplens.warehouse import Database

CELL_KEYS = ["topic", "country", INCOME_BINS]


@dataclass
class Cells:
    table: pa.Table  # a row for each cell: its keys, images, households and example_image_id
    members: sparse.csr_array  # a row for each cell, with a 1 in the column of each of its images
    image_positions: dict[str, int]  # each image id's column in `members`


def find_cells(database: Database, keys: Sequence[str], image_vectors: Path | None) -> Cells:
    """Groups by `keys` the images that have a vector in the file. No file gives no cells."""
    if image_vectors:
        register_embedded(database, image_vectors)
    is_embedded = "image_id in (from embedded)" if image_vectors else "false"
    source = "images inner join image_topics using (image_id)" if "topic" in keys else "images"
    table = database.sql(
        f"""
        select
            {", ".join(f"cast({key} as varchar) as {key}" for key in keys)},
            count(*) as images,
            count(distinct household) as households,
            min(image_id) as example_image_id,
            list(image_id) as image_ids
        from {source} where country is not null and {is_embedded} group by all order by all
        """
    ).to_arrow_table()
    ids = table["image_ids"].combine_chunks()
    images = ids.flatten().dictionary_encode()
    cell_of = pc.list_parent_indices(ids).to_numpy()
    members = sparse.csr_array(
        (np.ones(len(images)), (cell_of, images.indices.to_numpy())),
        shape=(len(table), len(images.dictionary)),
    )
    positions = {image_id: at for at, image_id in enumerate(images.dictionary.to_pylist())}
    return Cells(table.drop_columns("image_ids"), members, positions)


def cell_means(cells: Cells, image_vectors: Path | None) -> Matrix:
    """Each cell's mean vector. The file is read in blocks, so it need not fit in memory."""
    if not image_vectors:
        return np.zeros((0, 1), np.float32)
    by_image = cells.members.T.tocsr()
    sums = np.zeros((0, 0))
    for ids, vectors in read_blocks(image_vectors):
        if not sums.size:
            sums = np.zeros((len(cells.table), vectors.shape[1]))
        rows = [row for row, image_id in enumerate(ids) if image_id in cells.image_positions]
        members = by_image[[cells.image_positions[ids[row]] for row in rows]]
        touched = np.unique(members.indices)
        sums[touched] += members[:, touched].T @ vectors[rows]
    return (sums / cells.table["images"].to_numpy()[:, None]).astype(np.float32)


def for_model(model: str, table: pa.Table) -> pa.Table:
    """Adds the columns `model` and `prompt`. Image vectors do not depend on the prompt, so that is
    always `default`."""
    for name, value in [("prompt", "default"), ("model", model)]:
        table = table.add_column(0, name, pa.repeat(value, len(table)))
    return table


def pair_table(cells: pa.Table, one: np.ndarray, other: np.ndarray, prefix: str) -> pa.Table:
    """Pairs of rows of `cells`, side by side. The second row's columns get the prefix."""
    names = [*cells.column_names, *(prefix + name for name in cells.column_names)]
    return pa.table([*cells.take(one).columns, *cells.take(other).columns], names)
