"""A catalog in which each row is a pair of photos."""

from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa

from gaplens.base.errors import InputError
from gaplens.data import layout
from gaplens.data.arrays import TEXT, distinct, with_columns
from gaplens.data.catalog import Catalog, CatalogRequest
from gaplens.data.clusters import has_no_clusters
from gaplens.data.columns import Table, label_columns
from gaplens.data.labels import add_topics
from gaplens.data.read import CatalogReader
from gaplens.data.rows import PEOPLE
from gaplens.tasks.multi_label.answers import add_answers, unknown_answers_note
from gaplens.tasks.verification import pairs


def read_catalog(request: CatalogRequest) -> Catalog:
    catalog = _PairReader(request).read()
    noun = "person" if distinct(catalog.usable_units["person_1"]) else catalog.cluster_noun
    return replace(catalog, classes=[pairs.SAME], asked_topics=[pairs.SAME], cluster_noun=noun)


class _PairReader(CatalogReader):
    may_have_households = False

    def check_named_columns(self) -> None:
        if label_columns(self.dataset.columns):
            raise InputError("A pair has one label: whether it shows one person. Name one column.")

    def assign_roles(self, table: Table) -> None:
        pairs.add_pair_roles(table, self.dataset)
        layout.assign_roles(table, self.request, needs_labels=False)

    def find_cluster(self) -> str | None:
        return None if pairs.names_both_people(self.tables) else super().find_cluster()

    def add_labels(self, rows: pa.Table) -> pa.Table:
        # This is only for the fault of a broken list. The answers replace the topics.
        rows = add_topics(rows, self.tables, self.dataset.topic_separator)
        rows = pairs.add_people(rows, self.tables)
        rows = add_answers(rows, self.tables, pairs.answers(rows, self.tables), self.dataset)
        if has_no_clusters(self.dataset):
            nobody = pa.nulls(len(rows), TEXT)
            rows = with_columns(rows, dict.fromkeys([*PEOPLE, "cluster"], nobody))
        return rows

    def check_labels(self, usable: pa.Table) -> Iterator[str]:
        yield from pairs.check_pairs(usable, self.tables[0].sheet.location)
        yield from unknown_answers_note(usable)
