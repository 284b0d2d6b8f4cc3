"""Logits in a file. Those of exclusive classes mean something only beside the same image's others,
so they cannot be ranked across images until a softmax has been applied."""

import numpy as np
from scipy import special

from gaplens.models.outputs import Activation
from gaplens.models.probabilities.cells import Grid, Scores
from gaplens.models.probabilities.headings import says_probability


def look_like_logits(scores: Scores, headings: list[str]) -> bool:
    """Whether scores that are not named as logits must be such. Cosines stay within 1 of zero.
    Percentages and votes are never negative, and are named as probabilities or have one sum."""
    if not scores.size or np.abs(scores).max() <= 1.01:
        return False
    sums = scores.sum(axis=1)
    have_one_sum = np.isclose(sums, np.median(sums), rtol=0.011).mean() > 0.9
    return bool(scores.min() < 0 or not (have_one_sum or all(map(says_probability, headings))))


def activated(grid: Grid, activation: Activation) -> Grid:
    """A softmax takes in the model's classes that are no label too. A blank stays NaN."""
    is_finite = np.isfinite(grid.scores)
    logits = np.where(is_finite, grid.scores, np.finfo(float).min / 2)
    scores = special.softmax(logits, axis=1) if activation == "softmax" else special.expit(logits)
    return grid._replace(scores=np.where(is_finite, scores, np.nan))
