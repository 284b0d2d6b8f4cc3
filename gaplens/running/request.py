"""The arguments of one run, which add to the home's settings."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple


class Request(NamedTuple):
    catalogs: Sequence[str] = ()
    sources: Sequence[str] = ()  # of models, as `--model` takes them
    labels: Sequence[str] = ()
    by: Sequence[str] = ()
    clusters: Sequence[str] = ()
    sample: int | None = None
    # Other settings, by section and name as in audit.toml. None removes a setting.
    changes: Mapping[str, Mapping[str, Any]] = {}
    is_demo: bool = False
    task: str | None = None
    functions: Mapping[str, Callable[..., Any]] = {}  # the models that are callables, by name
    directions: Sequence[tuple[str, str]] = ()  # a metric, and which way it is better
    has_no_clusters: bool = False
    where: Mapping[str, Any] = {}  # by column, a value or a list of them
    weight: str | Literal[False] | None = None  # the column of sampling weights
    cutoff: float | None = None
    conditions: Sequence[str] = ()  # as `--condition` takes them
