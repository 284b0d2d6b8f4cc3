"""What a run asks of the reader of its catalog, and the catalog that it gets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from embeddings.photos.files import Photo
from embeddings.photos.signatures import SignedUrl
from gaplens.config import Dataset, Group
from gaplens.data import hashes
from gaplens.data.arrays import TEXT, distinct, with_columns
from gaplens.data.columns import WEIGHT
from gaplens.data.files import ListedClasses, Sheet
from gaplens.data.group_tables import grouping_tables
from gaplens.data.grouping import Grouping
from gaplens.data.paper_columns import UNIT_COLUMNS
from gaplens.data.rows import PEOPLE
from gaplens.data.weights import relative_weights


class CatalogRequest(NamedTuple):
    dataset: Dataset
    base: str  # the folder that relative paths start from
    seed: int
    needs_photos: bool
    groups: Mapping[str, Group] | None = None
    needs_labels: bool = True
    needs_groups: bool = True
    sheet: Sheet | None = None  # a catalog in memory, in place of its files


@dataclass
class Catalog:
    table: pa.Table  # every row, with the columns that rows.py lists, and `is_usable`
    notes: list[str]
    grouping: Grouping
    # By `catalog_row`. The table has a photo's URL without its signature, which is a secret.
    signed_urls: Mapping[int, SignedUrl]
    listed_classes: ListedClasses | None
    classes: list[str]  # the label that each class number stands for, where the files store that
    unchosen_ids: set[str]  # of the rows that `where` removed
    other_ids: dict[str, list[str]]  # for each other column that could name the images, its cells
    found_cluster: str | None  # the column that is used as the cluster, where the user named none
    weight_column: str | None  # the column of sampling weights, as the file spells it
    cluster_noun: str
    has_households: bool  # if not, any clusters are of another kind, and may span countries
    is_like_dollar_street: bool
    has_filled_regions: bool  # the regions were looked up from the countries
    asked_topics: Sequence[str] = ()  # those for which the catalog has a yes or no in each row

    @property
    def units(self) -> pa.Table:
        """The rows that models are judged on, usable or not. They come first in `table`."""
        return self.table

    @cached_property
    def usable_units(self) -> pa.Table:
        return self.units.filter(self.units["is_usable"])

    @cached_property
    def photos(self) -> dict[str, Photo]:
        return self.photos_of(self.table.filter(self.table["is_usable"]))

    def photos_of(self, rows: pa.Table) -> dict[str, Photo]:
        """The photo of each of these rows of `table` that has one, by image id."""
        rows = rows.select(["image_id", "catalog_row", "photo"]).drop_null().flatten()
        ids, positions, locations, *place_in_file = (each.to_pylist() for each in rows.columns)
        locations = map(self.signed_urls.get, positions, locations)
        return dict(zip(ids, map(Photo, locations, *place_in_file), strict=True))

    @property
    def truth_files(self) -> Mapping[str, Photo]:
        """The file with each unit's truth, by image id, where the catalog only names that file.
        It may be missing, and its row may be unusable."""
        return {}

    @cached_property
    def labels(self) -> frozenset[str]:
        """The topics of all units, usable or not."""
        return frozenset(distinct(pc.list_flatten(self.units["topics"])))

    @cached_property
    def topics(self) -> list[str]:
        """The topics that a model is scored on. A listed class is one even if it has no image."""
        listed = self.listed_classes.wordings if self.listed_classes else {}
        found = distinct(pc.list_flatten(self.usable_units["topics"]))
        return sorted({*found, *self.asked_topics, *listed})

    @property
    def is_sample(self) -> bool:
        return bool(pc.any(self.units["is_outside_sample"]).as_py())

    @cached_property
    def content_hash(self) -> str:
        """A hash of what the files say about the units, in whatever order and format."""
        rows = self.table
        if self.has_filled_regions:  # those may change when the country library does
            rows = with_columns(rows, {"region": pa.nulls(len(rows), TEXT)})
        return hashes.content_hash(rows, self._hashed_extras())

    def _hashed_extras(self) -> list[str]:
        """Lines for `content_hash` about what the files say beside the rows."""
        return []

    @cached_property
    def rows_hash(self) -> str:
        """Changes when a row moves, names another photo, or is left out for another reason."""
        return hashes.rows_hash(self.table)

    def sources(self) -> dict[str, pa.Table]:
        """The catalog as the tables that dbt reads, by the name of each source."""
        units = self.units
        absent = {n: pa.nulls(len(units), TEXT) for n in PEOPLE if n not in units.column_names}
        names = ["catalog_row", "image_id", "file", "file_row", *UNIT_COLUMNS, *PEOPLE]
        rows = with_columns(units, absent).select(names).rename_columns({"cluster": "place"})
        return {
            "catalog": with_columns(rows, {WEIGHT: relative_weights(self.table)[: len(units)]}),
            "labels": self._one_row_per_topic("topics"),
            "unknown_labels": self._one_row_per_topic("unknown_topics"),
            **grouping_tables(self.table, self.grouping),
        }

    def _one_row_per_topic(self, column: str) -> pa.Table:
        lists = self.usable_units[column].combine_chunks()
        ids = self.usable_units["image_id"].take(pc.list_parent_indices(lists))
        return pa.table({"image_id": ids, "topic": lists.flatten()})

    # The rest is for the paper's analyses and defaults.

    @property
    def countries(self) -> set[str]:
        """The countries of all units, usable or not. A unit with none adds an empty name."""
        return set(distinct(self.units["country"].fill_null("")))

    @property
    def has_countries(self) -> bool:
        return bool(pc.count(self.usable_units["country"]).as_py())

    @property
    def has_incomes(self) -> bool:
        return bool(pc.count(self.usable_units["income"]).as_py())
