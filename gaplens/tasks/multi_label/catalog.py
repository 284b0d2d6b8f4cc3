"""A catalog whose labels are each a yes-or-no question."""

from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa

from gaplens.data import layout
from gaplens.data.catalog import Catalog, CatalogRequest
from gaplens.data.columns import Table, label_columns
from gaplens.data.read import CatalogReader
from gaplens.tasks.multi_label import labels
from gaplens.tasks.multi_label.answers import Answers, add_answers, unknown_answers_note


def read_catalog(request: CatalogRequest) -> Catalog:
    reader = _MultiLabelReader(request)
    catalog = reader.read()
    if not reader.answers:
        return catalog
    return replace(catalog, classes=list(reader.answers), asked_topics=list(reader.answers))


class _MultiLabelReader(CatalogReader):
    answers: Answers | None = None  # stays None if the catalog lists each image's labels by name

    def check_named_columns(self) -> None:
        layout.refuse_cluster_columns(self.dataset)

    def assign_roles(self, table: Table) -> None:
        if roles := label_columns(self.dataset.columns):
            table.require(roles, "Correct its name among the `topics`.")
            layout.assign_roles(table, self.request, needs_labels=False)
            table.positions.pop("topics", None)
        else:
            super().assign_roles(table)

    def add_labels(self, rows: pa.Table) -> pa.Table:
        self.dataset = labels.with_separator(self.dataset, self.tables)
        self.answers = labels.find_answers(self.dataset, self.tables)
        if self.answers:
            return add_answers(rows, self.tables, self.answers, self.dataset)
        return labels.settle_listed_labels(super().add_labels(rows), self.tables, self.dataset)

    def check_labels(self, usable: pa.Table) -> Iterator[str]:
        yield from super().check_labels(usable)
        yield from labels.unlabelled_note(usable)
        yield from unknown_answers_note(usable)
