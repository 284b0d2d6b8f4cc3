"""Values as a notebook holds them."""

from typing import TYPE_CHECKING, Any

from gaplens.base.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


def require_text(**arguments: object) -> None:
    for name, value in arguments.items():
        if not isinstance(value, str | None):
            raise InputError(f"`{name}` takes a name, not {value!r}.")


def from_numpy(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


def with_named_index(frame: "pd.DataFrame") -> "pd.DataFrame":
    """A named index is a column to its owner. Only pandas has an index."""
    if not hasattr(frame, "reset_index"):
        return frame
    named = [level for level in frame.index.names if level is not None and level not in frame]
    return frame.reset_index(named) if named else frame
