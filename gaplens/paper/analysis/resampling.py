"""The household bootstrap."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.float64]
_CELLS_PER_BLOCK = 1_000_000


def household_weights(
    generator: np.random.Generator, households: int, draws: int, row_length: int
) -> Iterator[Floats]:
    """Bootstrap weights, in blocks: a row for each draw, counting how often it has each household.

    A draw takes one household fewer than there are (Rao and Wu), because the plain bootstrap
    understates the variance of small groups. `row_length` is how many numbers the caller computes
    for each draw, and limits the size of a block.
    """
    step = max(1, _CELLS_PER_BLOCK // row_length)
    chances = np.full(households, 1 / households)
    for start in range(0, draws, step):
        counts = generator.multinomial(max(1, households - 1), chances, min(step, draws - start))
        yield counts.astype(np.float64)


def percentile_interval(draws: Floats, households: int) -> tuple[float, float]:
    """A 95% percentile interval, widened for few households as by Student's t (Hesterberg)."""
    tail = special.ndtr(special.stdtrit(households - 1, 0.025))
    low, high = np.nanquantile(draws, [tail, 1 - tail])
    return float(low), float(high)
