"""A finished audit, as Python sees it."""

import os
import warnings
from contextlib import ExitStack
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from gaplens.base.errors import InputError, suggest
from gaplens.comparison import Comparison, comparison_of
from gaplens.gate import gate
from gaplens.home import Home
from gaplens.running.isolation import caller_undisturbed
from gaplens.summary import summary_html, summary_text
from gaplens.values import from_numpy, require_text, with_named_index
from gaplens.warehouse import Database, identifier, open_warehouse, table_names
from gaplens.warehouse.querying import empty_table_notes, query_error

if TYPE_CHECKING:
    import pandas as pd


class Audit:
    """It holds no connection, so it blocks no run, and always reads the latest results."""

    def __init__(self, home: str | os.PathLike[str] | None = None) -> None:
        self._home = Home(home)
        self._open().close()

    @property
    def home(self) -> Path:
        return self._home.root

    @property
    def report(self) -> Path:
        return self._home.report / "index.html"

    def table(self, name: str) -> "pd.DataFrame":
        """A whole table. `table_status` lists them all."""
        with self._open() as database:
            if name not in (names := table_names(database)):
                raise InputError(f"No table is named {name!r}. {suggest(name, names)}")
        return self._frame(f"from {identifier(name)}", (), {})

    def sql(self, query: str, /, *parameters: object, **frames: "pd.DataFrame") -> "pd.DataFrame":
        """`parameters` fill the query's `?`, and `frames` join as tables of their names."""
        return self._frame(query, parameters, frames)

    def compare(
        self,
        baseline: str,
        candidate: str,
        *,
        by: str | None = None,
        metric: str | None = None,
        tolerance: float | None = None,
        baseline_home: "str | os.PathLike[str] | Audit | None" = None,
    ) -> Comparison:
        """Is the candidate's worst-served level no worse than the baseline's?

        Args:
            baseline: `MODEL` or `MODEL/PROMPT`, in `baseline_home` if that is given.
            candidate: Likewise, in this audit.
            by: A dimension. The default is the one that ranks the models.
            metric: Likewise, a metric.
            tolerance: The loss that is allowed. The default is `[analysis] tolerance`.
            baseline_home: An earlier audit of the same catalog. Images are paired by id.
        """
        require_text(baseline=baseline, candidate=candidate, by=by, metric=metric)
        if not isinstance(tolerance, Real | None):
            raise InputError(f"`tolerance` is a number, not {tolerance!r}.")
        other = baseline_home.home if isinstance(baseline_home, Audit) else baseline_home
        # As when a variable in CI is not set: a model would pass against itself.
        if other is not None and (other == "" or Home(other).root == self.home):
            raise InputError("--baseline-home must name another home than the candidate's.")
        with caller_undisturbed(), ExitStack() as stack:
            database = stack.enter_context(self._open())
            earlier = None if other is None else stack.enter_context(open_warehouse(Home(other)))
            result = gate(database, baseline, candidate, by, metric, tolerance, earlier)
            return comparison_of(result, baseline, candidate, [earlier or database, database])

    def __repr__(self) -> str:
        return summary_text(self._home)

    def _repr_html_(self) -> str:
        return summary_html(self._home)

    def _frame(
        self, query: str, parameters: tuple[object, ...], frames: "dict[str, pd.DataFrame]"
    ) -> "pd.DataFrame":
        with self._open() as database:
            try:
                if not database.extract_statements(query):
                    raise InputError("The query is empty.")
                for name, frame in frames.items():
                    database.register(name, with_named_index(frame))
                result = database.execute(query, list(map(from_numpy, parameters))).df()
            except duckdb.Error as error:
                raise query_error(error) from None
            for note in empty_table_notes(database, query):
                warnings.warn(note, stacklevel=3)
        return result

    def _open(self) -> Database:
        return open_warehouse(self._home)
