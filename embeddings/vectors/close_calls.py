"""Which photos' decisions could differ if their vectors were exact.

A fast vector differs from the exact one by a small step, its drift, whose direction is close to
random. A decision can change only if that step crosses the decision's boundary, so each photo's
risk follows from its distance to the nearest boundary and from the sizes of the measured drifts.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from embeddings.vectors.blocks import Matrix, unit

Numbers = NDArray[np.floating]
Mask = NDArray[np.bool_]

# The expected number of wrong decisions that may be left in a whole dataset.
ACCEPTED_RISK = 0.01
# Many measured drifts are summed up by this many quantiles, each the upper end of its share.
_MOST_QUANTILES = 64


def distances_to_rivals(scores: Matrix, topics: Matrix, own: Mask | None, rivals: Mask) -> Numbers:
    """How far each photo's vector must move for the best of its `own` topics to change places with
    one of its `rivals`. With no `own` topics given, that is the best of the rivals themselves."""
    best = np.where(rivals if own is None else own, scores, -np.inf).argmax(axis=1)
    margins = np.abs(scores - scores[np.arange(len(scores)), best, None])
    precise = topics.astype(np.float64)
    apart = np.sqrt(np.maximum(2 - 2 * precise @ precise.T, 0)).astype(np.float32)
    # Topics with one vector tie in any precision, so there is no boundary between them.
    apart[apart < 1e-3] = 0
    lengths = apart[best]
    far = np.full_like(margins, np.inf)
    return np.divide(margins, lengths, out=far, where=rivals & (lengths > 0)).min(axis=1)


def drift_sizes(drifts: Matrix, topics: Matrix) -> Numbers:
    """For each measured photo, the standard deviation of its drift along a direction that decides.
    It is scaled up where these topics' directions take more than their share of the drift."""
    lengths = np.linalg.norm(drifts, axis=1)
    differences = np.diff(topics, axis=0)
    shares = [1 / drifts.shape[1]]
    for directions in (topics, unit(differences[differences.any(axis=1)])):
        if len(directions) and lengths.any():
            shares.append(np.mean((drifts @ directions.T) ** 2) / np.mean(lengths**2))
    return lengths * np.sqrt(max(shares))


def risks(distances: Numbers, sizes: Numbers) -> Numbers:
    """The chance that each decision is wrong, if its photo drifts like one of the measured ones."""
    shares = np.linspace(0, 1, min(len(sizes), _MOST_QUANTILES) + 1)[1:]
    steps = np.quantile(sizes, shares, method="higher").clip(min=1e-12)
    return sum(ndtr(-distances / step) for step in steps) / len(steps)


def close_calls(risk: Numbers) -> NDArray[np.intp]:
    """The positions of the fewest photos that leave only the accepted risk among all the others."""
    rising = np.argsort(risk, kind="stable")
    return rising[np.cumsum(risk[rising]) > ACCEPTED_RISK]
