"""What a run is asked for, beyond what the home's settings say already."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple


class Request(NamedTuple):
    catalogs: Sequence[str] = ()
    sources: Sequence[str] = ()
    labels: Sequence[str] = ()
    by: Sequence[str] = ()
    clusters: Sequence[str] = ()
    sample: int | None = None
    # By section and name, as in audit.toml. None removes one.
    changes: Mapping[str, Mapping[str, Any]] = {}
    is_demo: bool = False
    task: str | None = None
    functions: Mapping[str, Callable[..., Any]] = {}  # by model, for those that `changes` names
    directions: Sequence[tuple[str, str]] = ()  # a metric, and which way it is better
    has_no_clusters: bool = False
    where: Mapping[str, Any] = {}  # by column, a value or a list of them
