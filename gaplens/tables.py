"""What an `Audit` and the result of `by_group` share: tables as DataFrames, SQL and plots."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

import duckdb

from gaplens.base.errors import InputError, suggest
from gaplens.base.values import from_numpy, require_text, with_named_index
from gaplens.warehouse import Database, identifier
from gaplens.warehouse.querying import query_error

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Tables(ABC):
    def table(self, name: str) -> "pd.DataFrame":
        """A whole table, such as `estimates` or `contrasts`."""
        require_text(name=name)
        if name not in (names := self._names()):
            raise InputError(f"No table is named {name!r}. {suggest(name, names)}")
        return self._frame(f"from {identifier(name)}", (), {})

    def sql(self, query: str, /, *parameters: object, **frames: "pd.DataFrame") -> "pd.DataFrame":
        """Runs a query. `parameters` fill its `?`, and each of `frames` is a table with that
        name."""
        return self._frame(query, parameters, frames)

    def plot(
        self,
        metric: str | None = None,
        *,
        by: str | Sequence[str] | None = None,
        trend: bool | None = None,
    ) -> "Figure":
        """A matplotlib figure of each group's estimate and 95% interval, with a panel for each
        dimension.

        Args:
            metric: The default is the one that ranks the models.
            by: One dimension or several. The default is all of them.
            trend: Whether to draw a line for each group across the models, in their order. That is
                the default for several models. `False` puts the models side by side in each group.
        """
        from gaplens.report.plots import plot

        require_text(metric=metric)
        with self._results() as database:
            return plot(database, metric, [by] if isinstance(by, str) else by or [], trend)

    def _frame(
        self, query: str, parameters: tuple[object, ...], frames: "dict[str, pd.DataFrame]"
    ) -> "pd.DataFrame":
        with self._opened_for(query) as database:
            try:
                if not database.extract_statements(query):
                    raise InputError("The query is empty.")
                for name, frame in frames.items():
                    database.register(name, with_named_index(frame))
                result = database.execute(query, list(map(from_numpy, parameters))).df()
            except duckdb.Error as error:
                raise query_error(error) from None
            for note in self._notes_on(database, query):
                warnings.warn(note, stacklevel=3)
        return result

    @abstractmethod
    def _names(self) -> list[str]:
        """Those of all tables."""

    @abstractmethod
    def _opened_for(self, query: str) -> AbstractContextManager[Database]:
        """A connection of its own, on which the user's query can run."""

    @abstractmethod
    def _results(self) -> AbstractContextManager[Database]:
        """The tables in today's format, for gaplens's own queries."""

    def _notes_on(self, database: Database, query: str) -> list[str]:
        """Warnings about the tables that the query reads."""
        return []
