"""Cross-validation folds for the remedies, which keep clusters and copies of a photo together."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from gaplens.analysis.collection import Collection, Indices

FOLDS = 5
Pairs = tuple[Indices, Indices]


def merged_clusters(images: Collection, copies: Pairs, seed: int) -> Indices:
    """Each image's cluster, after merging clusters that are mostly copies of each other.

    A cluster is merged with others if at least half of its images have a copy elsewhere. One stray
    copy is not enough, or a few stock photos would chain the whole dataset together. The clusters
    are numbered in a random order that depends only on the vectors and the seed.
    """
    one, other = (images.clusters[side] for side in copies)
    has_copy = np.zeros(len(images.clusters))
    has_copy[np.concatenate([side[one != other] for side in copies])] = 1
    is_mostly = np.bincount(images.clusters, has_copy) >= np.bincount(images.clusters) / 2
    joins = is_mostly[one] | is_mostly[other]
    merged = _components((one[joins], other[joins]), len(is_mostly))[images.clusters]
    lots = np.random.default_rng(seed).integers(2**32, size=len(merged))[images.twins]
    return np.argsort(np.argsort(np.bincount(merged, lots) % 2**32))[merged]


def folds(clusters: Indices, copies: Pairs) -> Iterator[Pairs]:
    """Yields the training rows and the held-out rows of each fold. The two share no cluster, and no
    copy of a photo."""
    photo = _components(copies, len(clusters))
    for fold in np.unique(clusters % FOLDS):
        judged = np.flatnonzero(clusters % FOLDS == fold)
        yield np.flatnonzero(~np.isin(photo, photo[judged])), judged


def _components(pairs: Pairs, count: int) -> Indices:
    links = sparse.coo_array((np.ones(len(pairs[0])), pairs), (count, count))
    return sparse.csgraph.connected_components(links, directed=False)[1]
