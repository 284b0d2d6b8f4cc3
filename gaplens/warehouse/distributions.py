"""Student's t for the dbt models, since DuckDB lacks it. profiles.yml loads this as a plugin."""

from collections.abc import Callable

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


class Plugin(BasePlugin):
    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        double = conn.dtype("double")
        for function in (t_critical, t_tail):
            conn.create_function(
                function.__name__,
                _over_arrow(function),
                [double, double],
                double,
                type=PythonUDFType.ARROW,
            )


def _over_arrow(function: Callable[..., np.ndarray]) -> Callable[..., pa.Array]:
    """`np.asarray` and `pa.array` would import pandas, which dbt's process has no other use for."""

    def over_arrow(one: pa.ChunkedArray, other: pa.ChunkedArray) -> pa.Array:
        found = function(*(np.from_dlpack(each.combine_chunks()) for each in (one, other)))
        return pa.Array.from_buffers(pa.float64(), len(found), [None, pa.py_buffer(found)])

    return over_arrow
