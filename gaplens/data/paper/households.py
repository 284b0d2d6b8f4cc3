"""Whether a catalog's clusters are households, as Dollar Street's are."""

from collections.abc import Collection, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from gaplens.config import Dataset
from gaplens.data.arrays import distinct_rows, with_columns
from gaplens.data.clusters import has_no_clusters
from gaplens.data.columns import CLUSTER, Table, plain_name, role_of

# Households' own incomes seldom coincide across countries, whereas bands and round figures do.
_MOST_HOMES_PER_INCOME = 1.25


def settle_place_column(table: Table, named_roles: Collection[str]) -> None:
    """A column `place` names a home only in Dollar Street's layout. Elsewhere it is often a
    background, so it loses the role of cluster if it is a group or there are no countries."""
    if CLUSTER in named_roles or plain_name(table.heading(CLUSTER) or "") != "place":
        return
    is_a_group = list(table.positions.values()).count(table.positions[CLUSTER]) > 1
    if is_a_group or "country" not in table.positions:
        del table.positions[CLUSTER]
    elif "income" not in table.positions:
        table.sheet.notes.append(
            "The column 'place' is taken to name households. If it does not, rename it, or "
            "name the right one with --cluster."
        )


def may_have(tables: Sequence[Table], dataset: Dataset) -> bool:
    """False if the user's setting, or else the column's own name, calls them clusters."""
    if has_no_clusters(dataset):
        return False
    names = [key for key in dataset.columns if role_of(key) == CLUSTER]
    names = names or [table.heading(CLUSTER) or "" for table in tables]
    return not plain_name(names[-1]).startswith("cluster")


def are_like_dollar_streets(rows: pa.Table, table: Table, names_households: bool) -> bool:
    """Whether the photos come from households, each with a country and an income of its own.
    Unless a column names the households, their incomes must tell them apart."""
    photos = rows.select(["country", "income"]).drop_null()
    if not len(photos) or names_households:
        return len(photos) > 0
    photos = with_columns(photos, {"income": pc.add(photos["income"], 0)})  # this makes -0.0 be 0.0
    homes = len(distinct_rows(photos))
    countries, incomes = (pc.count_distinct(column).as_py() for column in photos.columns)
    has_its_layout = plain_name(table.heading("topics") or "") in ("topics", "topic")
    # There are several countries, with several incomes in each, and several photos for each income.
    has_its_shape = 1 < countries <= homes / 2 <= len(photos) / 4
    return bool(homes <= _MOST_HOMES_PER_INCOME * incomes and (has_its_layout or has_its_shape))
