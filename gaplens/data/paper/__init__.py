"""What is particular to Dollar Street, the paper's dataset: countries, regions, incomes, households
and its way of sampling. Any catalog that has these columns gets groups for them with no setting."""

from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from gaplens.data.arrays import TEXT, with_columns

if TYPE_CHECKING:
    from gaplens.data import Catalog

INCOME_BINS = "quartile"
# The usual names of the columns, by role.
ROLES = {
    "country": ["country_name", "country", "ip_country", "country_id", "country_code"],
    "region": ["region", "region_name", "region_id", "continent"],
    "income": ["income", "household_income", "monthly_income"],
}
# Two countries may each have a household of one name, so this role is part of a cluster's name.
CLUSTER_SCOPE = "country"
# These columns of the rows come in this order in dbt's source `catalog` and in the content hash.
UNIT_COLUMNS = ["country", "region", "cluster", "income"]


class Traits(NamedTuple):
    """How far a catalog resembles Dollar Street's."""

    has_households: bool  # if not, any clusters are of another kind, and may span countries
    is_like_dollar_street: bool
    has_filled_regions: bool  # the regions were looked up from the countries

    @property
    def cluster_noun(self) -> str:
        return "household" if self.has_households else "cluster"


def as_typed(rows: pa.Table, traits: Traits) -> pa.Table:
    """The rows without looked-up regions, which may change when the country library does."""
    if not traits.has_filled_regions:
        return rows
    return with_columns(rows, {"region": pa.nulls(len(rows), TEXT)})


def preferred_metric(catalog: "Catalog", dimension: str | None) -> str | None:
    """The paper's metric, if this is the paper's audit: a catalog like Dollar Street's whose lead
    dimension is a built-in one. `dimension` is the lead that the user set, if any."""
    if not catalog.is_like_dollar_street:
        return None
    grouping = catalog.grouping
    axes = grouping.dimensions[dimension or next(iter(grouping.dimensions))]
    return "recall" if all(grouping.axes[axis].is_built_in for axis in axes) else None
