"""Turns the arrays, Series and frames that `by_group` is given into frames with the same rows."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype

from gaplens.base.errors import InputError, first_line
from gaplens.base.values import has_names


def aligned_frames(arguments: Mapping[str, Any]) -> dict[str, pd.DataFrame]:
    """A frame for each argument that is not None, by the argument's name. Rows are matched by
    position, so all must be of one length, and no two indexes may suggest another match."""
    frames = {name: _frame(name, value) for name, value in arguments.items() if value is not None}
    (first, rows), *others = frames.items()
    for name, frame in others:
        if len(frame) != len(rows):
            raise InputError(
                f"`{first}` has {len(rows):,} rows, and `{name}` has {len(frame):,}. Give each one "
                "row for each image."
            )
    _check_indexes(_indexes(arguments))
    return {name: frame.reset_index(drop=True) for name, frame in frames.items()}


def _frame(name: str, value: Any) -> pd.DataFrame:
    if columns := _columns(value):
        parts = aligned_frames({f"{name}[{key!r}]": each for key, each in columns.items()})
        if len(parts) < len(columns) or any(part.shape[1] != 1 for part in parts.values()):
            raise InputError(f"Each entry of `{name}` must be one column of values.")
        return pd.concat(parts.values(), axis=1).set_axis(list(columns), axis=1)
    if isinstance(value, str):
        raise InputError(f"`{name}` takes the values themselves, as in `frame[{value!r}]`.")
    try:
        frame = _converted(value)
    except (TypeError, ValueError, RuntimeError, pa.ArrowException) as error:
        raise InputError(
            f"`{name}` takes an array, a Series or a DataFrame with one row for each image, not "
            f"this {type(value).__name__} ({first_line(error)})."
        ) from None
    if frame.empty:
        raise InputError(f"`{name}` is empty. Give it one row for each image.")
    return frame


def _columns(value: Any) -> Mapping[Any, Any]:
    """The entries of a dict of columns, or of a list of named Series."""
    if isinstance(value, list | tuple) and all(isinstance(each, pd.Series) for each in value):
        named = {each.name: each for each in value}
        return named if len(named) == len(value) and None not in named else dict(enumerate(value))
    return value if isinstance(value, Mapping) else {}


def _converted(value: Any) -> pd.DataFrame:
    if isinstance(value, pd.DataFrame):
        return value
    if isinstance(value, pd.Series | pd.Index | pd.Categorical):
        return pd.Series(value).to_frame()
    if hasattr(value, "__arrow_c_stream__"):  # polars and Arrow
        column = pa.chunked_array(value)
        if pa.types.is_struct(column.type):
            return pa.Table.from_struct_array(column).to_pandas()
        return column.to_pandas().to_frame(getattr(value, "name", None) or 0)
    if hasattr(value, "detach"):  # a torch tensor, on any device
        value = value.detach().cpu()
        value = value.float() if value.is_floating_point() and value.element_size() < 4 else value
    if isinstance(value, list | tuple) and _are_names_or_lists_of_them(value):
        return pd.Series(value).to_frame()  # NumPy would turn a NaN among them into a word
    array = np.asarray(value)
    if array.ndim not in (1, 2):
        raise ValueError(f"it has {array.ndim} dimensions")
    return pd.DataFrame(array.astype(np.float32) if array.dtype == np.float16 else array)


def _are_names_or_lists_of_them(cells: Sequence[Any]) -> bool:
    items = (item for c in cells for item in (c if isinstance(c, list | tuple) else [c]))
    return any(isinstance(item, str | dict) for item in items)


def _indexes(arguments: Mapping[str, Any]) -> dict[str, pd.Index]:
    """The index of each pandas object among the arguments."""
    found = {}
    for name, value in arguments.items():
        if isinstance(value, pd.Series | pd.DataFrame):
            found[name] = value.index
        else:
            found |= _indexes({f"{name}[{key!r}]": v for key, v in _columns(value).items()})
    return found


def _check_indexes(indexes: Mapping[str, pd.Index]) -> None:
    """Refuses pandas objects whose indexes disagree. The default index 0, 1, 2... says nothing,
    unless another index has those same numbers in another order."""
    own = {n: i for n, i in indexes.items() if not i.equals(pd.RangeIndex(len(i)))}
    for first, index in [*own.items()][:1]:
        for name, other in indexes.items():
            if not other.equals(index) and (name in own or other.isin(index).all()):
                raise InputError(
                    f"`{first}` and `{name}` have different indexes, so their rows may be of "
                    "different images. To match them by index, use `.reindex`. If they are in the "
                    "same order already, pass `.to_numpy()` of one."
                )


def named(frame: pd.DataFrame, default: str) -> pd.DataFrame:
    """The frame with text for each column's name. Those without a name get the default."""
    names = list(map(str, frame.columns))
    if not has_names(frame):
        names = [default] if len(names) == 1 else [f"{default}_{at}" for at in names]
    return frame.set_axis(names, axis=1)


def like_truth(values: pd.DataFrame, truth: pd.DataFrame) -> pd.DataFrame:
    """Python takes `True` for 1, so `scores > 0.5` must match labels of 0 and 1. This gives such
    values, or the two columns of a matrix, the type that the truth has."""
    if values.shape[1] == 2 and not has_names(values) and list(truth.dtypes) == [bool]:
        return values.set_axis([False, True], axis=1)
    if values.shape[1] != 1 or truth.shape[1] != 1:
        return values
    are_booleans = [
        infer_dtype(frame.iloc[:, 0].dropna()) == "boolean" for frame in (values, truth)
    ]
    if are_booleans[0] == are_booleans[1] or not all(map(_is_zero_or_one, (values, truth))):
        return values
    return values.astype("Int64").astype("boolean" if are_booleans[1] else "Int64")


def _is_zero_or_one(frame: pd.DataFrame) -> bool:
    return {*frame.iloc[:, 0].dropna().unique().tolist()} <= {0, 1}
