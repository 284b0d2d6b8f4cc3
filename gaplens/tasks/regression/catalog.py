"""A catalog in which each image's truth is a number. A `cutoff` adds one yes-or-no question."""

from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from gaplens.base.errors import InputError
from gaplens.data import layout
from gaplens.data.arrays import TEXTS, with_columns
from gaplens.data.catalog import Catalog, CatalogRequest
from gaplens.data.columns import label_columns
from gaplens.data.numbers import read_measurements
from gaplens.data.read import NO_LABEL, CatalogReader
from gaplens.data.rows import add_fault
from gaplens.tasks.regression import question_at
from gaplens.tasks.regression.tables import TRUE_NUMBERS


@dataclass
class NumberCatalog(Catalog):
    def sources(self) -> dict[str, pa.Table]:
        return super().sources() | {TRUE_NUMBERS.name: self.table.select([*TRUE_NUMBERS.columns])}


def read_catalog(request: CatalogRequest) -> Catalog:
    catalog, cutoff = _NumberReader(request).read(), request.dataset.cutoff
    catalog.asked_topics = [] if cutoff is None else [question_at(cutoff)]
    return NumberCatalog(**vars(catalog))


class _NumberReader(CatalogReader):
    may_be_dollar_street = False

    def check_named_columns(self) -> None:
        if label_columns(self.dataset.columns):
            raise InputError(
                "A regression audit has one column of true values. Name one, and audit any other "
                "in a home of its own."
            )
        layout.refuse_cluster_columns(self.dataset)

    def add_labels(self, rows: pa.Table) -> pa.Table:
        columns = (read_measurements(t, "topics", self.dataset.decimal) for t in self.tables)
        truth = pa.array([number for column in columns for number in column], pa.float64())
        cutoff, topics = self.dataset.cutoff, pa.repeat(pa.scalar([NO_LABEL]), len(rows))
        if cutoff is not None:
            is_yes = pc.greater_equal(truth, cutoff).fill_null(False)
            topics = pc.if_else(is_yes, pa.scalar([question_at(cutoff)]), pa.scalar([], TEXTS))
        rows = with_columns(rows, {"truth": truth, "topics": topics})
        if cutoff is None and not any("topics" in table.positions for table in self.tables):
            return rows  # all models are files of outcomes
        return add_fault(rows, truth.is_null(), "the true value is blank")

    def check_labels(self, usable: pa.Table) -> Iterator[str]:
        cutoff, ends = self.dataset.cutoff, pc.min_max(usable["truth"]).as_py()
        if ends["min"] is None:
            return
        if cutoff is not None and not ends["min"] < cutoff <= ends["max"]:
            raise InputError(
                f"[dataset] cutoff: the true values run from {ends['min']:g} to {ends['max']:g}, "
                f"so all are on one side of {cutoff:g}. Choose a cutoff within that range."
            )
        yield from _code_note(usable["truth"])


def _code_note(truth: pa.ChunkedArray) -> Iterator[str]:
    """A note if the lowest or the highest true value looks like a code for "unknown"."""
    values = pc.unique(truth).sort()
    if len(values) < 3:
        return
    lowest, second, last_but_one, highest = (values[at].as_py() for at in (0, 1, -2, -1))
    codes = [lowest] if lowest in (-1, -9, -99, -999, -9999) and second >= 0 else []
    codes += [highest] if highest in (99, 999, 9999) and last_but_one < highest / 2 else []
    for code in codes:
        yield (
            f"The true value {code:g} lies apart from all others, and may be a code for unknown. "
            "It is audited as a number. If it means unknown, leave those cells blank."
        )
