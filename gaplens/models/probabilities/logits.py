"""Logits in a file. Those of exclusive classes mean something only beside the same image's others,
so they cannot be ranked across images until a softmax has been applied."""

import numpy as np
from scipy import special

from gaplens.models.outputs import Activation
from gaplens.models.probabilities.cells import Grid, Scores
from gaplens.models.probabilities.headings import says_probability

_WIDEST_LOGITS = 40  # CLIP's are cosines times 100, and seldom leave the range from 0 to 40


def look_like_logits(scores: Scores, grid: Grid) -> bool:
    """Whether these of the grid's scores, which are not named as logits, must be such.

    Cosines stay within 1 of zero. Percentages and votes are never negative. They are named as
    probabilities, or have one sum, or spread more widely from 0 to 100 than logits do.
    """
    if not scores.size or np.abs(scores).max() <= 1.01:
        return False
    if scores.min() < 0:
        return True
    are_spread = scores.max() <= 100 and np.ptp(scores) > _WIDEST_LOGITS
    are_named = all(map(says_probability, grid.headings))
    return not (are_spread or are_named or _have_one_sum(scores) or _have_one_sum(grid.scores))


def _have_one_sum(scores: Scores) -> bool:
    sums = np.nansum(scores, axis=1)
    return bool(np.isclose(sums, np.median(sums), rtol=0.011).mean() > 0.9)


def activated(grid: Grid, activation: Activation) -> Grid:
    """A softmax takes in the model's classes that are no label too. A blank stays NaN."""
    is_finite = np.isfinite(grid.scores)
    logits = np.where(is_finite, grid.scores, np.finfo(float).min / 2)
    scores = special.softmax(logits, axis=1) if activation == "softmax" else special.expit(logits)
    return grid._replace(scores=np.where(is_finite, scores, np.nan))
