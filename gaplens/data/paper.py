"""The paper's groups, which need no setting: each stands wherever its column does."""

from typing import TYPE_CHECKING

import pyarrow as pa

from gaplens.config import Dataset, Group

if TYPE_CHECKING:
    from gaplens.data import Catalog

INCOME_BINS = "quartile"
# As dbt's source `catalog` has them.
COLUMNS = {**dict.fromkeys(["country", "region", "place"], pa.string()), "income": pa.float64()}


def built_in_groups(dataset: Dataset) -> dict[str, Group]:
    """Each `column` is a role of the catalog."""
    names = ["poor", "low-mid", "up-mid", "rich"]
    return {
        INCOME_BINS: Group(column="income", bins=dataset.quartile_cuts or 4, names=names),
        "country": Group(column="country"),
        "region": Group(column="region"),
    }


def preferred_metric(catalog: "Catalog", dimension: str | None) -> str | None:
    """The paper's measure ranks the models only in the paper's audit: a catalog like Dollar
    Street's, led by one of its built-in dimensions. `dimension` is the lead that the user set."""
    if not catalog.is_like_dollar_street:
        return None
    grouping = catalog.grouping
    lead = dimension or next(iter(grouping.dimensions))
    return (
        "recall" if all(grouping.axes[a].is_built_in for a in grouping.dimensions[lead]) else None
    )


def cluster_noun(catalog: "Catalog") -> str:
    if catalog.scenes and "household" not in catalog.scenes.tables[0].positions:
        return "photo"
    if any(entry.person_1 for entry in catalog.usable):
        return "person"
    return "household" if catalog.has_households else "cluster"
