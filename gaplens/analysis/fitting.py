"""Fits the remedies: cheap changes to a zero-shot classifier that may narrow a gap between groups.

Each remedy yields a vector and a bias for each label, so using it needs no knowledge of an image's
group.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy  # which loads `linalg` and `optimize` only when a remedy is fitted
from scipy import sparse

from embeddings.vectors.blocks import Matrix
from gaplens.analysis.collection import Collection, Indices, row_blocks

_PSEUDOCOUNT = 5  # so that a handful of images never weighs as much as a full group
_SCORES_TO_CALIBRATE_ON = 2_000_000  # images times labels
_PRIOR_VARIANCE = 9  # of a weak Gaussian prior on the calibration's weights and biases


@dataclass
class Classifier:
    vectors: np.ndarray  # an embedding for each label
    biases: np.ndarray | float = 0.0
    prompt: str = "default"  # the prompt whose text vectors it is based on

    def scores(self, images: Matrix) -> Matrix:
        # Computing in float64 and then rounding gives copies of a photo equal scores in any batch.
        return (images @ self.vectors.astype(np.float64).T + self.biases).astype(np.float32)

    def guesses(self, images: Matrix, rows: Indices) -> sparse.csr_array:
        """A row for each of `rows` and a column for each topic, with 1 for the best topic. Topics
        that tie share the 1 equally."""
        found = [sparse.csr_array((0, len(self.vectors)))]
        for block in row_blocks(len(rows)):
            scores = self.scores(images[rows[block]])
            is_best = sparse.csr_array(scores == scores.max(axis=1, keepdims=True))
            found.append(is_best / is_best.sum(axis=1)[:, None])
        return sparse.vstack(found, format="csr")


@dataclass
class TrainingSet:
    """What a remedy may learn from: these `rows` of the images."""

    images: Collection
    prompts: dict[str, Matrix]
    levels: Indices  # each image's group
    clusters: Indices  # each image's person or household
    rows: Indices

    @cached_property
    def targets(self) -> sparse.csr_array:
        """The training labels as weights, with a row for each image and a column for each label.
        Each label gets about the same total weight, and so does each group within a label."""
        labels = self.images.labels[self.rows].tocoo()
        cell = labels.col.astype(np.int64) * len(self.levels) + self.levels[self.rows][labels.row]
        _, cell, sizes = np.unique(cell, return_inverse=True, return_counts=True)
        weights, counts = 1 / (sizes[cell] + _PSEUDOCOUNT), np.bincount(labels.col)[labels.col]
        weights *= counts / (counts + _PSEUDOCOUNT) / np.bincount(labels.col, weights)[labels.col]
        return sparse.csr_array((weights, labels.coords), labels.shape)

    @property
    def sample(self) -> slice:
        """The first rows, as many as calibration can afford. It fits one bias for each label."""
        return slice(_SCORES_TO_CALIBRATE_ON // self.targets.shape[1])


def unchanged(training: TrainingSet) -> Classifier:
    return Classifier(training.prompts["default"])


def best_prompt(training: TrainingSet) -> Classifier:
    """Picks the prompt with the highest weighted accuracy. A tie goes to the earliest, which is the
    default."""

    def accuracy(prompt: Classifier) -> float:
        guesses = prompt.guesses(training.images.vectors, training.rows)
        return round(float((guesses * training.targets).sum()), 9)

    prompts = [Classifier(vectors, prompt=name) for name, vectors in training.prompts.items()]
    return max(prompts, key=accuracy) if len(prompts) > 1 else prompts[0]


def label_bias(training: TrainingSet) -> Classifier:
    """Keeps the text vectors, and fits one offset to each label's score."""
    text = unchanged(training)
    scores = text.scores(training.images.vectors[training.rows[training.sample]])
    [weight], biases = _calibrate(scores[None], training.targets[training.sample])
    return Classifier(text.vectors, biases / weight)


def adapted_vectors(training: TrainingSet) -> Classifier:
    """Mixes the text vectors with vectors from a ridge regression on the labels. The mixing
    weights are found by two-fold cross-fitting, which keeps each person's images in one fold."""
    text, vectors = unchanged(training), training.images.vectors[training.rows[training.sample]]
    half = np.unique(training.clusters[training.rows], return_inverse=True)[1] % 2
    even, odd = (_ridge(training, np.flatnonzero(half == side)) for side in (0, 1))
    unseen = np.where(half[training.sample, None], even.scores(vectors), odd.scores(vectors))
    scores = np.stack([text.scores(vectors), unseen])
    (text_weight, ridge_weight), biases = _calibrate(scores, training.targets[training.sample])
    return Classifier(
        text_weight * text.vectors + ridge_weight * (even.vectors + odd.vectors) / 2,
        biases + ridge_weight * (even.biases + odd.biases) / 2,
    )


REMEDIES: dict[str, Callable[[TrainingSet], Classifier]] = {
    remedy.__name__: remedy for remedy in (best_prompt, label_bias, adapted_vectors)
}


def _ridge(training: TrainingSet, part: Indices) -> Classifier:
    """Weighted least squares from vectors to labels, shrunk more the fewer the images."""
    rows, targets = training.rows[part], training.targets[part]
    topics, width = training.prompts["default"].shape
    if not len(rows):
        return Classifier(np.zeros((topics, width)))
    targets = (targets / targets.sum()).astype(np.float32)
    weights, vectors = targets.sum(axis=1), training.images.vectors
    mean = sum(weights[block] @ vectors[rows[block]] for block in row_blocks(len(rows)))
    covariance, with_labels = np.zeros((width, width)), np.zeros((topics, width))
    for block in row_blocks(len(rows)):
        centred = vectors[rows[block]] - mean
        with_labels += targets[block].T @ centred
        centred *= np.sqrt(weights[block, None])
        covariance += centred.T @ centred
    # `weights @ weights` is one over the effective sample size.
    shrinkage = covariance.trace() * (weights @ weights) + 1e-9
    factor = scipy.linalg.cho_factor(covariance + shrinkage * np.eye(width))
    fitted = scipy.linalg.cho_solve(factor, with_labels.T).T
    return Classifier(fitted, -fitted @ mean)


def _calibrate(scores: Matrix, targets: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Multinomial logistic regression with a positive weight for each of several matrices of
    scores, and a bias for each label."""
    count, _, topics = scores.shape
    if not targets.nnz:
        return np.eye(count)[0], np.zeros(topics)
    # Centre and scale the scores first, so that the optimizer starts near the solution.
    weights = (targets.sum(axis=1) / targets.sum()).astype(np.float32)
    means = weights @ scores
    centred = scores - means[:, None]
    centred -= centred.mean(axis=2, keepdims=True)
    spreads = centred.std(axis=(1, 2)).clip(min=1e-6)
    centred /= spreads[:, None, None]
    targets = targets / targets.sum()
    observed = np.concatenate([[(targets * each).sum() for each in centred], targets.sum(axis=0)])
    penalty = float(weights @ weights) / _PRIOR_VARIANCE
    # Each bias affects only a small share of the images, so rescale the biases for the optimizer.
    scales = np.concatenate([np.ones(count), np.full(topics, np.sqrt(topics))])

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        values = (scaled * scales).astype(np.float32)
        logits = np.tensordot(values[:count], centred, 1) + values[count:]
        highest = logits.max(axis=1)
        softmax = np.exp(np.maximum(logits - highest[:, None], -50))
        totals = softmax.sum(axis=1)
        softmax *= (weights / totals)[:, None]
        expected = np.concatenate([np.tensordot(centred, softmax, 2), softmax.sum(axis=0)])
        cost = weights.astype(np.float64) @ (highest + np.log(totals)) - observed @ values
        return cost + penalty * values @ values / 2, (
            expected - observed + penalty * values
        ) * scales

    start = np.concatenate([np.ones(count), np.zeros(topics)])
    bounds = [(1e-3, None)] * count + [(None, None)] * topics
    fit = scipy.optimize.minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-5)
    found, biases = np.split(fit.x * scales, [count])
    biases -= (found / spreads) @ means
    return found / spreads, biases - biases.mean()
