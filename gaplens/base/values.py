"""Checks and conversions for the arguments of the Python API."""

from typing import TYPE_CHECKING, Any

from gaplens.base.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


def require_text(**arguments: object) -> None:
    """Raises InputError unless each argument is a string or None."""
    for name, value in arguments.items():
        if not isinstance(value, str | None):
            raise InputError(f"`{name}` takes a name, not {value!r}.")


def from_numpy(value: Any) -> Any:
    """A NumPy or pandas value as a plain Python value or list. Anything else is unchanged."""
    return value.tolist() if hasattr(value, "tolist") else value


def with_named_index(frame: "pd.DataFrame") -> "pd.DataFrame":
    """The frame with any named index turned into columns. Only pandas frames have an index."""
    if not hasattr(frame, "reset_index"):
        return frame
    named = [level for level in frame.index.names if level is not None and level not in frame]
    return frame.reset_index(named) if named else frame


def has_names(frame: "pd.DataFrame") -> bool:
    """Whether its columns have names, and are not just numbered from 0 as an array's are."""
    return list(map(str, frame.columns)) != list(map(str, range(frame.shape[1])))


def as_lists(frame: "pd.DataFrame", name: str) -> "pd.DataFrame":
    """A frame with one column of that name, which has each row's values as a list."""
    return frame[[]].assign(**{name: list(frame.to_numpy())})
