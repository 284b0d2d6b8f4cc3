"""What passes between gaplens and dbt's process. Reading it does not import dbt."""

from collections.abc import Set
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import pyarrow as pa

PREVIEW_ROWS = 8


class Invocation(NamedTuple):
    folder: str  # the project's
    arguments: list[str]  # as on dbt's command line
    variables: dict[str, str]  # the environment
    only: Set[str] | None = None  # the nodes to run, by their unique ids


class DbtError(RuntimeError):
    """dbt stopped before it ran a node, as over a project that it cannot parse."""


class Glimpse(NamedTuple):
    columns: list[tuple[str, str]]  # names and types
    rows: int | None = None  # a view's are not counted
    head: "pa.Table | None" = None


class Outcome(NamedTuple):
    """Of one model, seed or test."""

    node: str  # its unique id
    name: str
    file: str  # from the project's folder
    status: str  # dbt's: success, error, skipped; or pass, warn, fail
    message: str
    failures: int  # the rows that fail a test
    tested: str | None  # a test's column, or else its kind
    query: str | None  # a test's
    built: Glimpse | None
