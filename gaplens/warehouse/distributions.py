"""Distributions that DuckDB lacks, for the dbt models. profiles.yml loads this as a plugin."""

from collections.abc import Callable
from functools import wraps

import duckdb
import numpy as np
import pyarrow as pa
from dbt.adapters.duckdb.plugins import BasePlugin
from duckdb.func import PythonUDFType
from scipy import special


def t_critical(tail: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """The value that t exceeds with the chance `tail`."""
    # Millions of pairs of levels ask for the same few values, and each takes a root search.
    distinct, at = np.unique(tail + 1j * degrees, return_inverse=True)
    return -special.stdtrit(distinct.imag, distinct.real)[at]


def t_tail(value: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """The chance that t exceeds `value`."""
    return special.stdtr(degrees, -value)


def least_rate(tail: np.ndarray, events: np.ndarray, trials: np.ndarray) -> np.ndarray:
    """Clopper and Pearson's exact lower bound on a rate. `events` need not be a whole number."""
    return np.where(events > 0, special.betaincinv(events, trials - events + 1, tail), 0.0)


class Plugin(BasePlugin):
    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        double = conn.dtype("double")
        for function in (t_critical, t_tail, least_rate):
            conn.create_function(
                function.__name__,
                _over_arrow(function),
                [double] * function.__code__.co_argcount,
                double,
                type=PythonUDFType.ARROW,
            )


def _over_arrow(function: Callable[..., np.ndarray]) -> Callable[..., pa.Array]:
    """`np.asarray` and `pa.array` would import pandas, which dbt's process has no other use for."""

    @wraps(function)  # DuckDB counts the parameters of its signature
    def over_arrow(*columns: pa.ChunkedArray) -> pa.Array:
        found = function(*(np.from_dlpack(each.combine_chunks()) for each in columns))
        return pa.Array.from_buffers(pa.float64(), len(found), [None, pa.py_buffer(found)])

    return over_arrow
