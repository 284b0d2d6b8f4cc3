"""The paper's groups, which need no setting: each stands wherever its column does."""

from gaplens.settings import Dataset, Group

INCOME_BINS = "quartile"
# With income bins, the paper's measure is the one that ranks models.
PREFERRED_METRIC = "recall"


def built_in_groups(dataset: Dataset) -> dict[str, Group]:
    """Each `column` is a role of the catalog."""
    names = ["poor", "low-mid", "up-mid", "rich"]
    return {
        INCOME_BINS: Group(column="income", bins=dataset.quartile_cuts or 4, names=names),
        "country": Group(column="country"),
        "region": Group(column="region"),
    }
