"""The countries and quartiles that have too few households for a confidence interval."""

from gaplens.paper.report import needs
from gaplens.report.exhibits import Exhibit, ExhibitSet, View, plain, require

EXHIBITS = ExhibitSet("More data")


@EXHIBITS.add("collect-next", "Where to collect next", needs.countries)
def thinnest(view: View) -> Exhibit:
    rows = view.query("from collect_next where households_needed > 0")
    require(rows, "every country and quartile has enough households")
    keys = ["country", "quartile"] if view.summary["has_income"] else ["country"]
    columns = [plain(key) for key in [*keys, "images", "households", "households_needed"]]
    note = (
        "This is another question than whether a gap is sure: each row has too few households for "
        "an interval of its own. The thinnest come first. New households narrow intervals; more "
        "photos barely do."
    )
    return Exhibit("collect_next", rows, note, columns=columns)
