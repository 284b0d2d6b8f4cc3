"""What is particular to Dollar Street, the paper's dataset: countries, regions, incomes, households
and its way of sampling. Any catalog that has these columns gets groups for them with no setting."""

from gaplens.data.catalog import Catalog

INCOME_BINS = "quartile"


def preferred_metric(catalog: Catalog, dimension: str | None) -> str | None:
    """The paper's metric, if this is the paper's audit: a catalog like Dollar Street's whose lead
    dimension is a built-in one. `dimension` is the lead that the user set, if any."""
    if not catalog.is_like_dollar_street:
        return None
    grouping = catalog.grouping
    axes = grouping.dimensions[dimension or next(iter(grouping.dimensions))]
    return "recall" if all(grouping.axes[axis].is_built_in for axis in axes) else None
