"""Adds to DuckDB the probability distributions that the dbt models call."""

from collections.abc import Callable
from functools import wraps

import duckdb
import numpy as np
import pyarrow as pa
from duckdb.func import PythonUDFType

from gaplens.base.distributions import least_rate, t_critical, t_tail


def add_functions(database: duckdb.DuckDBPyConnection) -> None:
    double = database.dtype("double")
    for function in (t_critical, t_tail, least_rate):
        database.create_function(
            function.__name__,
            _over_arrow(function),
            [double] * function.__code__.co_argcount,
            double,
            type=PythonUDFType.ARROW,
        )


def _over_arrow(function: Callable[..., np.ndarray]) -> Callable[..., pa.Array]:
    """Makes a NumPy function take and return Arrow arrays. It avoids `np.asarray` and `pa.array` on
    them, which would import pandas into dbt's process."""

    @wraps(function)  # DuckDB counts the parameters of its signature
    def over_arrow(*columns: pa.ChunkedArray) -> pa.Array:
        found = function(*(np.from_dlpack(each.combine_chunks()) for each in columns))
        return pa.Array.from_buffers(pa.float64(), len(found), [None, pa.py_buffer(found)])

    return over_arrow
