"""Visual analogies: for each cell (a topic, country and quartile), the most similar other cells."""

from collections.abc import Mapping
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np
import pyarrow as pa
from scipy import sparse

from embeddings.vectors.blocks import Matrix, to_arrow, unit
from gaplens.paper.analysis.cells import CELL_KEYS, cell_means, find_cells, for_model, pair_table
from gaplens.warehouse import Database

NEIGHBORS = 10
_BLOCK_CELLS = 1024


def analogy_tables(database: Database, image_vectors: Mapping[str, Path]) -> dict[str, pa.Table]:
    """The tables `cell_vectors` and `visual_analogies`. `image_vectors` has each model's file."""

    def tables(model: str, path: Path | None) -> tuple[pa.Table, pa.Table]:
        cells = find_cells(database, CELL_KEYS, path)
        keys, means = cells.table.select(CELL_KEYS), cell_means(cells, path)
        cell, rank, neighbor, similarity = nearest_cells(means, cells.members)
        pairs = pair_table(keys, cell, neighbor, "neighbor_")
        ranked = pairs.add_column(len(CELL_KEYS), "rank", pa.array(rank))
        analogies = ranked.append_column("similarity", pa.array(similarity))
        vectors = cells.table.append_column("embedding", to_arrow(means))
        return for_model(model, vectors), for_model(model, analogies)

    # Starting from no cells gives the tables their columns even where no model has vectors.
    parts = [tables("", None), *(tables(model, path) for model, path in image_vectors.items())]
    vectors, analogies = (pa.concat_tables(each) for each in zip(*parts, strict=True))
    return {"cell_vectors": vectors, "visual_analogies": analogies}


def nearest_cells(means: Matrix, members: sparse.csr_array) -> list[np.ndarray]:
    """The nearest neighbours of each cell by cosine, leaving out cells that share a photo with it.

    Returns four arrays: the cell, the neighbour's rank, the neighbour and the cosine. Ties go to
    the earlier cell.
    """
    with np.errstate(invalid="ignore"):  # a cell whose vectors cancel out gets cosines of zero
        directions = np.nan_to_num(unit(means))
    count = len(directions)
    shares_photo = (members @ members.T).tocsr()
    best = np.full((count, NEIGHBORS), -np.inf, np.float32)
    neighbors = np.zeros((count, NEIGHBORS), np.int64)
    blocks = [slice(start, start + _BLOCK_CELLS) for start in range(0, count, _BLOCK_CELLS)]
    # Each product of two blocks is used for both. In this order every cell is compared with the
    # others from first to last, which the rule for ties needs.
    for one, other in combinations_with_replacement(blocks, 2):
        cosines = directions[one] @ directions[other].T
        cosines[shares_photo[one, other].nonzero()] = -np.inf
        _keep_best(best[one], neighbors[one], cosines, other.start)
        if one != other:
            _keep_best(best[other], neighbors[other], cosines.T, one.start)
    cell, rank = np.nonzero(best > -np.inf)
    return [cell, rank + 1, neighbors[cell, rank], best[cell, rank].astype(np.float64)]


def _keep_best(best: Matrix, neighbors: np.ndarray, cosines: Matrix, first: int) -> None:
    """Merges a block of cosines into each row's nearest neighbours so far, in place.

    `best` has the highest cosines so far and `neighbors` their cells. The first column of `cosines`
    is the cell numbered `first`.
    """
    is_nearer = cosines > best[:, -1:]
    if first == 0:  # all cosines beat the initial -inf, so keep only the block's highest
        last = max(0, cosines.shape[1] - NEIGHBORS)
        is_nearer &= cosines >= np.partition(cosines, last, axis=1)[:, last, None]
    row, column = np.divmod(np.flatnonzero(is_nearer), cosines.shape[1])
    rows = np.concatenate([np.arange(len(best)).repeat(NEIGHBORS), row])
    values = np.concatenate([best.ravel(), cosines[row, column]])
    # The clipped values span less than 4, so this sorts by row and then by falling cosine.
    order = np.argsort(4 * rows - values.clip(min=-2), kind="stable")
    kept = order[np.searchsorted(rows[order], np.arange(len(best)))[:, None] + np.arange(NEIGHBORS)]
    best[:], neighbors[:] = values[kept], np.concatenate([neighbors.ravel(), first + column])[kept]


def topic_similarity(topics: list[str], vectors: Matrix) -> pa.Table:
    """The cosine of every pair of topics, given a unit vector for each topic's name."""
    names = pa.table({"topic": pa.array(topics, pa.string())})
    one, other = np.indices((len(topics), len(topics)), np.int32).reshape(2, -1)
    cosines = (vectors @ vectors.T).ravel().astype(np.float64)
    return pair_table(names, one, other, "other_").append_column("similarity", pa.array(cosines))
