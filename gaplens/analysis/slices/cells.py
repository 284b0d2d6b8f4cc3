"""Clustering the images into candidate slices, with k-means at several values of k.

What the vectors say about the labels is removed first, so that a slice is about something else.
"""

import warnings

import numpy as np
from scipy import linalg, sparse
from scipy.cluster.vq import kmeans2, vq

from embeddings.vectors.blocks import Matrix
from gaplens.analysis.collection import Collection, Indices, row_blocks
from gaplens.analysis.slices.vocabulary import SMALLEST_SLICE

SIZES = (4, 8, 16, 32)
_TRAINING_ROWS, _COMPONENTS, _STARTS, _ROUNDS = 8192, 32, 3, 20
_FEW_LABELS = 32


def find_cells(images: Collection, seed: int) -> tuple[Indices, Matrix]:
    """Returns two matrices, with a row for each image and a column for each k: the number of its
    cell, and its cosine with that cell's centre."""
    generator = np.random.default_rng(seed)
    means = _remove_label_means(images)
    points = images.vectors @ _main_directions(images.vectors[:_TRAINING_ROWS], means, generator)
    cells, cosines, count = [], [], 0
    for size in (size for size in SIZES if len(points) >= SMALLEST_SLICE * size):
        centres = _k_means(points[:_TRAINING_ROWS], size, generator)
        used, cell = np.unique(vq(points, centres)[0], return_inverse=True)
        own = centres[used][cell]
        lengths = np.linalg.norm(points, axis=1) * np.linalg.norm(own, axis=1)
        cosines.append(np.einsum("ij,ij->i", points, own) / lengths.clip(min=1e-12))
        cells.append(cell + count)
        count += len(used)
    return np.stack(cells, axis=1), np.stack(cosines, axis=1)


def _remove_label_means(images: Collection) -> Matrix:
    """Subtracts the mean vector of each image's label, in place, and returns the means. Otherwise a
    slice would only be a hard label.

    Having no label counts as a label. For an image with several, the average of their means is
    subtracted.
    """
    has_none = (images.labels.sum(axis=1) == 0)[:, None]
    labels = sparse.hstack([images.labels, sparse.csr_array(has_none)], "csr", np.float32)
    labels = labels[:, np.flatnonzero(labels.sum(axis=0))]
    means = labels.T @ images.vectors / labels.sum(axis=0)[:, None]
    shares = sparse.diags_array(1 / labels.sum(axis=1)) @ labels
    for rows in row_blocks(len(images.vectors)):
        images.vectors[rows] -= shares[rows] @ means
    return np.asarray(means)


def _main_directions(sample: Matrix, means: Matrix, generator: np.random.Generator) -> Matrix:
    """The principal components, by subspace iteration (Halko, Martinsson and Tropp, 2011).

    Among a few labels, the photos that lean toward another label would form a cell, and that is
    just the model's errors. So the directions of the labels' means are left out.
    """
    width = sample.shape[1]
    is_few = len(means) <= min(_FEW_LABELS, width // 2)
    banned = linalg.orth(means.T) if is_few else np.zeros((width, 0), np.float32)
    count = min(_COMPONENTS, width - banned.shape[1])
    directions = generator.standard_normal((width, count), np.float32)
    for _ in range(8):
        directions -= banned @ (banned.T @ directions)
        directions = sample.T @ (sample @ directions)
        directions = np.linalg.qr(directions - banned @ (banned.T @ directions))[0]
    return directions


def _k_means(sample: Matrix, size: int, generator: np.random.Generator) -> Matrix:
    """The centres of the best of a few starts."""
    starts = (sample[generator.choice(len(sample), size, replace=False)] for _ in range(_STARTS))
    with warnings.catch_warnings(action="ignore"):  # empty cells are dropped by the caller
        found = [kmeans2(sample, start, _ROUNDS, minit="matrix")[0] for start in starts]
    return np.asarray(min(found, key=lambda centres: np.square(vq(sample, centres)[1]).sum()))
