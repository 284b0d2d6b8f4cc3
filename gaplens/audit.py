"""A finished audit, as Python sees it."""

import os
import warnings
from collections.abc import Sequence
from contextlib import ExitStack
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
from gaplens.warehouse.saved_slices import save_slice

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
        by: str | Sequence[str] | None = None,
        metric: str | Sequence[str] | None = None,
        tolerance: float | None = None,
        baseline_home: "str | os.PathLike[str] | Audit | None" = None,
        rule: str | None = None,
        topic: str | Sequence[str] | None = None,
        max_ratio: float | None = None,
    ) -> Comparison:
        """Is the candidate no worse than the baseline? `[gate]` in audit.toml gives the defaults.

        Args:
            baseline: `MODEL` or `MODEL/PROMPT`, in `baseline_home` if that is given.
            candidate: Likewise, in this audit.
            by: One dimension or several. The default is all of them.
            metric: Likewise, metrics. The default is the lead one and those that it can hide.
            tolerance: The loss that is allowed. The default is `[analysis] tolerance`, or else 0.02
                for a rate and a tenth of a standard deviation for any other metric.
            baseline_home: An earlier audit of the same catalog. Images are paired by id.
            rule: Under `"every"`, the default, no level may lose more than is allowed, nor may the
                whole dataset. `"worst"` sets the two worst levels against each other.
            topic: Judge each of these labels by itself, in place of all together.
            max_ratio: In place of `tolerance`, the factor by which a rate of errors may grow.
        """
        from gaplens.gate.policy import chosen_policy  # only the gate needs pydantic

        require_text(baseline=baseline, candidate=candidate)
        asked = {"rule": rule, "by": by, "metric": metric, "topic": topic}
        limits = {"tolerance": tolerance, "max_ratio": max_ratio}
        other = baseline_home.home if isinstance(baseline_home, Audit) else baseline_home
        # As when a variable in CI is not set: a model would pass against itself.
        if other is not None and (other == "" or Home(other).root == self.home):
            raise InputError("--baseline-home must name another home than the candidate's.")
        with caller_undisturbed(), ExitStack() as stack:
            database = stack.enter_context(self._open())
            policy, notes = chosen_policy(self._home, database, asked | limits)
            old = database if other is None else stack.enter_context(open_warehouse(Home(other)))
            result = gate((old, database), baseline, candidate, policy)
            result.notes += notes
            return comparison_of(result, baseline, candidate, (old, database))

    def save_slice(self, slice_name: str, name: str) -> dict[str, str]:
        """Saves a slice of the table `slices` as a column. Returns its entry for [groups]."""
        require_text(slice_name=slice_name, name=name)
        return save_slice(self._home, slice_name, name)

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
