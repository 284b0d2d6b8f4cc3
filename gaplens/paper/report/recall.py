"""The paper's second question: whose photos does a search by label find, by income and place?"""

from collections.abc import Callable
from functools import partial
from operator import itemgetter

from gaplens.base.errors import counted
from gaplens.base.formatting import percent, points
from gaplens.paper.report import charts, needs, shared
from gaplens.paper.report.drawing import drawing_of
from gaplens.paper.report.phrases import money
from gaplens.report.exhibits import Exhibit, ExhibitSet, View, plain, ranged, require
from gaplens.report.results import first, tie
from gaplens.warehouse import Record

_RECALL = [ranged("recall", percent), plain("households"), plain("relevant", "image-topic pairs")]
_EACH_END = 10
EXHIBITS = ExhibitSet(
    "Recall",
    "For a topic with N photos, the model picks its top N from the whole dataset. A labelled photo "
    "among them is recognized; the others are forgotten. A photo counts once for each label.",
    legend=shared.legend,
)


@EXHIBITS.add("figure-03-recognized", "Recognized and forgotten", needs.recall, needs.income)
def recognized(view: View) -> Exhibit:
    rows = view.rows("recall_by_quartile", "order by quartile")
    return Exhibit("recall_by_quartile", rows, drawing=drawing_of(charts.recognized_bars, rows))


@EXHIBITS.add(
    "figure-05-countries", "Best and worst served countries", needs.recall, needs.countries
)
def best_and_worst_countries(view: View) -> Exhibit:
    rows = view.rows("recall_by_country", "order by rank, country")
    require(len(rows) > 1, "there is only one country")
    note = "Countries with thin evidence have no rank."
    if len(rows) > 2 * _EACH_END:
        ranked = [row for row in rows if row["rank"]]
        require(ranked, "no country has enough households to be ranked")
        note = f"{len(ranked)} of {len(rows)} countries have enough households to be ranked."
        rows = ranked

    def aside(row: Record) -> str:
        income = "" if row["mean_income"] is None else f", mean income {money(row['mean_income'])}"
        return counted(row["households"], "household") + income

    return highest_and_lowest("recall_by_country", rows, "country", note, aside)


@EXHIBITS.add("recall-by-country", "Recall in every country", needs.recall, needs.countries)
def countries(view: View) -> Exhibit:
    columns = [plain("rank"), plain("country"), *_RECALL]
    if view.summary["has_income"]:
        columns.append(plain("mean_income", show=money))
    rows = view.rows("recall_by_country", "order by rank, country")
    return Exhibit("recall_by_country", rows, columns=columns)


@EXHIBITS.add("recall-by-region", "Recall by region", needs.recall)
def regions(view: View) -> Exhibit:
    rows = view.rows("recall_by_region", "order by recall desc, region")
    require(rows, "the catalog has no regions")
    return Exhibit("recall_by_region", rows, columns=[plain("region"), *_RECALL])


@EXHIBITS.add(
    "accuracy-by-quartile", "Zero-shot accuracy by quartile", needs.accuracy, needs.income
)
def accuracy(view: View) -> Exhibit:
    columns = [plain("top_k", "top"), shared.QUARTILE, plain("images"), ranged("accuracy", percent)]
    note = (
        "How often one of a photo's labels is among the model's first guesses over all topics. "
        "Here groups do not compete for places."
    )
    rows = view.rows("accuracy_by_quartile", "order by top_k, quartile")
    return Exhibit("accuracy_by_quartile", rows, note, columns=columns)


@EXHIBITS.add("accuracy-extremes", "Zero-shot accuracy: the worst groups", needs.accuracy)
def accuracy_extremes(view: View) -> Exhibit:
    columns = [
        plain("top_k", "top"),
        plain("grouped_by", "by"),
        plain("worst_group"),
        ranged("worst_accuracy", percent, "its accuracy"),
        plain("best_group"),
        plain("largest_gap", "gap, points", points),
    ]
    note = "Picking the two ends of many groups overstates the gap between them."
    rows = [_with_ties(view, row) for row in view.rows("accuracy_extremes")]
    return Exhibit("accuracy_extremes", rows, note, columns=columns)


def highest_and_lowest(
    source: str, rows: list[Record], key: str, note: str, aside: Callable[[Record], str]
) -> Exhibit:
    """A dot plot of the ten highest and the ten lowest rows by recall, or of all if there are at
    most twenty. `key` is the column that names a row, and `aside` gives its text in the margin."""
    is_cut = len(rows) > 2 * _EACH_END
    if is_cut:
        require(len({round(row["recall"], 12) for row in rows}) > 1, f"every {key} has one recall")
        end = partial(first, count=_EACH_END, size="relevant", name=key)
        lowest, tied_low = end(rows, key=lambda row: (round(row["recall"], 12),))
        rest = [row for row in rows if row not in lowest]
        highest, tied = end(rest, key=lambda row: (-round(row["recall"], 12),))
        rows = highest + lowest[::-1]
        note = f"Above the dotted line, the ten highest.{tied} Below, the lowest.{tied_low} {note}"
    divide = _EACH_END if is_cut else None
    drawing = drawing_of(
        charts.dot_plot, rows, itemgetter(key), "recall", "recall", aside=aside, divide_after=divide
    )
    return Exhibit(source, rows, note, drawing)


def _with_ties(view: View, row: Record) -> Record:
    """Names every group that ties for worst or best. The table names only one at each end."""
    if row["largest_gap"] == 0:
        return row | {"worst_group": "all tie", "best_group": "all tie"}
    rest = "and (metric, dimension, is_thin_evidence) = (?, ?, ?) and level != '(missing)'"
    groups = view.rows(
        "estimates", rest, f"top{row['top_k']}", row["grouped_by"], row["is_thin_evidence"]
    )
    for end in ("worst", "best"):
        tied = [g["level"] for g in groups if abs(g["estimate"] - row[f"{end}_accuracy"]) < 1e-9]
        row[f"{end}_group"] = tie(tied or [row[f"{end}_group"]])
    return row
