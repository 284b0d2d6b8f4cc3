"""Approximate nearest neighbours, with an inverted file index.

k-means splits the vectors into parts, and each vector is compared only with those in the parts
nearest to it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from embeddings.vectors.blocks import BLOCK_ROWS, Matrix
from gaplens.analysis.collection import Collection, Indices

NEIGHBORS = 10
PART_SIZE, PARTS_SEARCHED = 256, 16
_TRAINING_ROWS_PER_PART, _ROUNDS, _SAME_CENTRE = 24, 3, 0.99
# k-means cannot split near-identical vectors, so only this many members of a part are searched.
_LARGEST_PART = 4096


@dataclass
class Index:
    """A point is one distinct vector. Points are numbered as in `Collection.twins`."""

    vectors: Matrix
    rows: Indices  # each point's row of `vectors`
    clusters: Indices  # a point whose images span several clusters gets a number of its own
    nearest_parts: Indices  # for each point, the parts to search, nearest first


def build_index(images: Collection, part_size: int = PART_SIZE) -> Index:
    rows = np.flatnonzero(np.diff(images.twins, prepend=-1))
    low, high = (extreme.reduceat(images.clusters, rows) for extreme in (np.minimum, np.maximum))
    clusters = np.where(low == high, low, -1 - rows)
    parts = -(-len(rows) // part_size)
    sample = images.vectors[rows[: parts * _TRAINING_ROWS_PER_PART]]
    # Embeddings share a large common component, so subtract the mean before clustering.
    mean = sample.mean(axis=0)
    centres = _k_means(sample - mean, parts)
    nearest = [
        _largest(images.vectors[block] @ centres.T - centres @ mean, PARTS_SEARCHED)
        for block in _blocks(rows)
    ]
    return Index(images.vectors, rows, clusters, np.concatenate(nearest))


def nearest(
    index: Index,
    points: Indices,
    parts: int,
    at_least: float = -1,
    in_own_too: bool = False,
    count: int = NEIGHBORS,
) -> tuple[Indices, Indices, Matrix]:
    """Finds each point's `count` nearest neighbours in other clusters, searching `parts` parts.

    With `in_own_too`, it also finds as many in the point's own cluster. Returns three arrays: the
    point, the neighbour and their cosine. Each point's neighbours are consecutive, nearest first.
    """
    found = [(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, np.float32))]
    for asking, members, cosines in _comparisons(index, points, parts):
        cosines[asking[:, None] == members] = -np.inf
        rows = np.flatnonzero(cosines.max(axis=1) >= at_least)
        asking, cosines = asking[rows], cosines[rows]
        is_own = index.clusters[asking, None] == index.clusters[members]
        for is_left_out in [is_own, ~is_own] if in_own_too else [is_own]:
            allowed = np.where(is_left_out, -np.inf, cosines)
            best = _largest(allowed, count)
            values = np.take_along_axis(allowed, best, axis=1)
            row, rank = np.nonzero(values >= at_least)
            found.append((asking[row], members[best[row, rank]], values[row, rank]))
    point, neighbor, cosine = (np.concatenate(column) for column in zip(*found, strict=True))
    search = 2 * point + (index.clusters[point] == index.clusters[neighbor])
    order = np.lexsort((-cosine, search))
    kept = order[np.arange(len(order)) - np.searchsorted(search[order], search[order]) < count]
    return point[kept], neighbor[kept], cosine[kept]


def _comparisons(
    index: Index, points: Indices, parts: int
) -> Iterator[tuple[Indices, Indices, Matrix]]:
    """For each part: the points that look in it, its members, and their cosines."""
    searched = index.nearest_parts[points, :parts]
    count = index.nearest_parts.max() + 1
    askers = _by_part(points.repeat(searched.shape[1]), searched.ravel(), count)
    everyone = _by_part(np.arange(len(index.rows)), index.nearest_parts[:, 0], count)
    for asking, members in zip(askers, everyone, strict=True):
        if len(asking) and len(members):
            members = members[:_LARGEST_PART]
            vectors = index.vectors[index.rows[members]]
            for block in _blocks(asking):
                yield block, members, index.vectors[index.rows[block]] @ vectors.T


def _k_means(sample: Matrix, parts: int) -> Matrix:
    """Spherical k-means, which keeps the parts similar in size. The first rows are the initial
    centres."""
    centres = _directions(sample[:parts])
    for _ in range(_ROUNDS):
        part = np.concatenate([(block @ centres.T).argmax(axis=1) for block in _blocks(sample)])
        centres = _directions(sparse.eye_array(parts, dtype=np.float32).tocsc()[:, part] @ sample)
    # Drop repeated centres, which would spread the copies of one photo over several parts.
    return centres[~np.triu(centres @ centres.T > _SAME_CENTRE, 1).any(axis=0)]


def _directions(vectors: Matrix) -> Matrix:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)


def _largest(values: np.ndarray, count: int) -> Indices:
    """The columns of each row's largest values, largest first."""
    best = np.argpartition(-values, min(count, values.shape[1]) - 1, axis=1)[:, :count]
    order = np.argsort(-np.take_along_axis(values, best, axis=1), axis=1)
    return np.take_along_axis(best, order, axis=1)


def _by_part(points: Indices, part: Indices, count: int) -> list[Indices]:
    ends = np.bincount(part, minlength=count).cumsum()
    return np.split(points[np.argsort(part, kind="stable")], ends[:-1])


def _blocks(rows: np.ndarray) -> list[np.ndarray]:
    return np.split(rows, range(BLOCK_ROWS, len(rows), BLOCK_ROWS))
