"""The steps from the user's files to a Catalog. A bad row is kept, with its fault. A bad file stops
the run."""

from collections.abc import Iterator

import pyarrow as pa

from embeddings.photos.signatures import SignedUrl
from gaplens.base.errors import InputError
from gaplens.data import checks, clusters, exclusions, layout, weights
from gaplens.data.arrays import with_columns
from gaplens.data.catalog import Catalog, CatalogRequest
from gaplens.data.columns import CLUSTER, WEIGHT, Table, first_heading, label_columns
from gaplens.data.files import locate
from gaplens.data.grouping import Grouping
from gaplens.data.identities import identify, other_ids, signed_urls
from gaplens.data.joined import join_column
from gaplens.data.labels import add_topics, decode_one_hot, listed_classes, numbered_classes
from gaplens.data.levels import add_levels, check_levels, take_stored_orders
from gaplens.data.paper.groups import BuiltInGroups
from gaplens.data.paper.sample import mark_sample
from gaplens.data.regrouping import find_references, regroup
from gaplens.data.rounded_ids import refuse_rounded
from gaplens.data.rows import is_usable, mark_repeats, read_rows
from gaplens.data.where import choose_rows

NO_LABEL = "(no label)"  # the topic of every row of a catalog that has no labels


class CatalogReader:
    """Reads a catalog in which each row is an image with labels. A task whose rows are something
    else overrides the public methods below `read`. A column that it adds to the rows counts in the
    content hash, and in whether two rows with one id agree."""

    may_have_households = True  # false if the task's clusters are always of another kind
    may_be_dollar_street = True  # false if the paper's defaults must never apply

    def __init__(self, request: CatalogRequest) -> None:
        self.request, self.dataset = request, request.dataset
        self.groups = dict(request.groups or {})
        self.tables: list[Table] = []
        self.unchosen_ids: set[str] = set()
        self.notes: list[str] = []  # each step appends its own
        self._signed_urls: dict[int, SignedUrl] = {}

    def read(self) -> Catalog:
        self.tables = tables = self.open_tables()
        built_in = BuiltInGroups(tables, self.dataset, self.groups, self.notes)
        self.groups = self.groups or layout.default_groups(tables)
        found_cluster = self.find_cluster()
        rows = self.add_labels(self._read_rows(built_in.required_roles(self.groups)))
        self.notes += [note for table in tables for note in table.sheet.notes]
        rows = weights.add_weights(rows, tables, self.dataset, self.notes)
        rows = built_in.add_columns(
            rows,
            self.groups,
            may_have_households=self.may_have_households and not found_cluster,
            may_be_dollar_street=self.may_be_dollar_street and not found_cluster,
        )
        grouping = built_in.find_grouping(rows, self.groups)
        rows = mark_repeats(self._add_levels(rows, grouping))
        checks.check_label_limits(rows)
        check_levels(rows, grouping)
        grouping.references = find_references(rows, grouping, self.groups)
        rows = self.leave_out(rows)
        self.check_weights(rows)
        rows = weights.exclude_weightless(rows)
        rows = with_columns(rows, {"is_usable": is_usable(rows)})
        self.notes += checks.notes_on_values(rows, tables, grouping, self._signed_urls)
        self.notes += self.check_labels(rows.filter(rows["is_usable"]))
        if self.may_be_dollar_street and grouping.dimensions and not self.groups:
            built_in.note_absent_columns()
        return Catalog(
            table=rows,
            notes=list(dict.fromkeys(self.notes)),
            grouping=grouping,
            signed_urls=self._signed_urls,
            listed_classes=listed_classes(tables),
            classes=numbered_classes(tables),
            unchosen_ids=self.unchosen_ids,
            other_ids=other_ids(tables),
            found_cluster=found_cluster,
            weight_column=first_heading(tables, WEIGHT),
            cluster_noun="household" if built_in.has_households else "cluster",
            has_households=built_in.has_households,
            is_like_dollar_street=built_in.is_like_dollar_street,
            has_filled_regions=built_in.has_filled_regions,
        )

    def open_tables(self) -> list[Table]:
        """The catalog's files with their columns' roles, holding the rows that `where` chose."""
        self.check_named_columns()
        tables = layout.open_tables(self.request, self.assign_roles)
        choose_rows(tables, self.dataset.where)
        tables[0].sheet.notes += layout.merged_parts_notes(tables, self.dataset)
        return tables

    def check_named_columns(self) -> None:
        """Refuses the settings under [dataset.columns] that only another task can use."""
        if label_columns(self.dataset.columns):
            raise InputError(
                "Several columns of labels are a yes-or-no question each. Set `task = "
                '"multi-label"` under [dataset], or pass --task multi-label.'
            )
        layout.refuse_cluster_columns(self.dataset)

    def assign_roles(self, table: Table) -> None:
        """Settles which column of one file has which role, and requires those that are needed."""
        layout.assign_roles(table, self.request, self.request.needs_labels)

    def find_cluster(self) -> str | None:
        """The column that is taken as the cluster although the user has not named it, if any."""
        return clusters.find_cluster(self.tables, self.dataset, self.notes)

    def add_labels(self, rows: pa.Table) -> pa.Table:
        """Fills in each row's ground truth."""
        if not any("topics" in table.positions for table in self.tables):
            return with_columns(rows, {"topics": pa.repeat(pa.scalar([NO_LABEL]), len(rows))})
        decode_one_hot(self.tables, self.dataset.topic_separator)
        return add_topics(rows, self.tables, self.dataset.topic_separator)

    def leave_out(self, rows: pa.Table) -> pa.Table:
        if self.dataset.sample:
            rows = mark_sample(rows, self.dataset.sample, self.request.seed)
        return exclusions.exclude_listed(rows, self.unchosen_ids, self.request, self.notes)

    def check_weights(self, rows: pa.Table) -> None:
        """Raises if the sampling weights cannot be used."""
        weights.refuse_bad_weights(rows, self.tables)

    def check_labels(self, usable: pa.Table) -> Iterator[str]:
        """Yields notes on the ground truth of the usable rows, or raises if it cannot be right."""
        yield from checks.no_label_note(usable, self.dataset.subjective_topics)

    def _read_rows(self, required_roles: list[str]) -> pa.Table:
        for table in self.tables:
            refuse_rounded(table, "image_id")
            refuse_rounded(table, CLUSTER)
        root = self.dataset.image_root and locate(self.dataset.image_root, self.request.base)
        ids, photos = identify(self.tables, root)
        # Only the ids of the rows that `where` removed are read, so those rows cannot stop a run.
        unchosen, _ = identify([table.removed_rows() for table in self.tables], root)
        self.unchosen_ids = set(unchosen).difference(ids)
        if self.request.needs_photos:
            required_roles = [*required_roles, "path"]
        rows = read_rows(self.tables, ids, photos, required_roles)
        self._signed_urls = signed_urls(rows, photos)
        return rows

    def _add_levels(self, rows: pa.Table, grouping: Grouping) -> pa.Table:
        self.notes += checks.check_grouping(grouping, rows, self.tables[0], self.request)
        joined = {
            name: join_column(rows, self.unchosen_ids, axis, self.request)
            for name, axis in grouping.axes.items()
            if axis.group.file
        }
        self.notes += [note for table in joined.values() for note in table.sheet.notes]
        rows = add_levels(rows, self.tables, joined, grouping, self.dataset.decimal, self.notes)
        take_stored_orders(self.tables, grouping)
        return regroup(rows, grouping, self.notes)
