"""Probability distributions that DuckDB lacks. The dbt models and the gate both use them."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special


def t_critical(tail: ArrayLike, degrees: ArrayLike) -> np.ndarray:
    """The value that Student's t exceeds with probability `tail`. `degrees` may be infinite."""
    # Millions of rows ask for the same few values, and each takes a root search. As complex
    # numbers, the distinct pairs of arguments are quick to find.
    pairs = np.array(tail, dtype=complex)
    pairs.imag = np.asarray(degrees)
    distinct, at = np.unique(pairs, return_inverse=True)
    return -special.stdtrit(distinct.imag, distinct.real)[at]


def t_tail(value: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """The probability that Student's t exceeds `value`."""
    return special.stdtr(degrees, -value)


def least_rate(tail: np.ndarray, events: np.ndarray, trials: np.ndarray) -> np.ndarray:
    """Clopper and Pearson's exact lower bound on a rate. `events` need not be a whole number."""
    return np.where(events > 0, special.betaincinv(events, trials - events + 1, tail), 0.0)
