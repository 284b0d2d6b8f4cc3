"""The paper's second question: whose photos does a search by label find, by income and place?"""

from collections.abc import Callable
from operator import itemgetter

from gaplens.base.errors import counted
from gaplens.base.formatting import percent, points
from gaplens.paper.report import charts, needs, shared
from gaplens.paper.report.drawing import drawing_of
from gaplens.paper.report.phrases import money
from gaplens.report.exhibits import Exhibit, ExhibitSet, Slot, View, plain, ranged, require
from gaplens.report.results import first, tie
from gaplens.warehouse import Record

_RECALL = [ranged("recall", percent), plain("households"), plain("relevant", "image-topic pairs")]
_EACH_END = 10


def recognized(view: View) -> Exhibit:
    needs.recall(view)
    needs.income(view)
    rows = view.rows("recall_by_quartile", "order by quartile")
    return Exhibit("recall_by_quartile", rows, drawing=drawing_of(charts.recognized_bars, rows))


def best_and_worst_countries(view: View) -> Exhibit:
    needs.recall(view)
    needs.countries(view)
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


def highest_and_lowest(
    source: str, rows: list[Record], key: str, note: str, aside: Callable[[Record], str]
) -> Exhibit:
    """A dot plot of the ten highest and the ten lowest rows by recall, or of all if there are at
    most twenty. `key` is the column that names a row, and `aside` gives its text in the margin."""
    is_cut = len(rows) > 2 * _EACH_END
    if is_cut:
        require(len({round(row["recall"], 12) for row in rows}) > 1, f"every {key} has one recall")
        lowest, tied_low = _end(rows, 1, key)
        highest, tied = _end([row for row in rows if row not in lowest], -1, key)
        rows = highest + lowest[::-1]
        note = f"Above the dotted line, the ten highest.{tied} Below, the lowest.{tied_low} {note}"
    divide = _EACH_END if is_cut else None
    drawing = drawing_of(
        charts.dot_plot, rows, itemgetter(key), "recall", "recall", aside=aside, divide_after=divide
    )
    return Exhibit(source, rows, note, drawing)


def _end(rows: list[Record], sign: int, name: str) -> tuple[list[Record], str]:
    """The ten lowest rows by recall if `sign` is 1, or the ten highest if it is -1. Also returns a
    sentence if that cut splits a tie."""
    return first(rows, _EACH_END, lambda row: (sign * round(row["recall"], 12),), "relevant", name)


def countries(view: View) -> Exhibit:
    needs.recall(view)
    needs.countries(view)
    columns = [plain("rank"), plain("country"), *_RECALL]
    if view.summary["has_income"]:
        columns.append(plain("mean_income", show=money))
    rows = view.rows("recall_by_country", "order by rank, country")
    return Exhibit("recall_by_country", rows, columns=columns)


def regions(view: View) -> Exhibit:
    needs.recall(view)
    rows = view.rows("recall_by_region", "order by recall desc, region")
    require(rows, "the catalog has no regions")
    return Exhibit("recall_by_region", rows, columns=[plain("region"), *_RECALL])


def accuracy(view: View) -> Exhibit:
    needs.accuracy(view)
    needs.income(view)
    columns = [plain("top_k", "top"), shared.QUARTILE, plain("images"), ranged("accuracy", percent)]
    note = (
        "How often one of a photo's labels is among the model's first guesses over all topics. "
        "Here groups do not compete for places."
    )
    rows = view.rows("accuracy_by_quartile", "order by top_k, quartile")
    return Exhibit("accuracy_by_quartile", rows, note, columns=columns)


def accuracy_extremes(view: View) -> Exhibit:
    needs.accuracy(view)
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


EXHIBITS = ExhibitSet(
    "Recall",
    "For a topic with N photos, the model picks its top N from the whole dataset. A labelled photo "
    "among them is recognized; the others are forgotten. A photo counts once for each label.",
    [
        Slot("figure-03-recognized", "Recognized and forgotten", recognized),
        Slot("figure-05-countries", "Best and worst served countries", best_and_worst_countries),
        Slot("recall-by-country", "Recall in every country", countries),
        Slot("recall-by-region", "Recall by region", regions),
        Slot("accuracy-by-quartile", "Zero-shot accuracy by quartile", accuracy),
        Slot("accuracy-extremes", "Zero-shot accuracy: the worst groups", accuracy_extremes),
    ],
    shared.legend,
)
