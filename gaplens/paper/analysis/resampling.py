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
    """Blocks of draws by households: how often each household is drawn.

    Drawing one household fewer than there are (Rao and Wu) removes the bootstrap's habit of
    understating the variance of small groups. `row_length` sizes the blocks to the caller's work.
    """
    step = max(1, _CELLS_PER_BLOCK // row_length)
    chances = np.full(households, 1 / households)
    for start in range(0, draws, step):
        counts = generator.multinomial(max(1, households - 1), chances, min(step, draws - start))
        yield counts.astype(np.float64)


def percentile_interval(draws: Floats, households: int) -> tuple[float, float]:
    """A 95% interval, reaching as far into the tails as Student's t does (Hesterberg)."""
    tail = special.ndtr(special.stdtrit(households - 1, 0.025))
    low, high = np.nanquantile(draws, [tail, 1 - tail])
    return float(low), float(high)
