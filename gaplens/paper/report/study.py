"""The paper as the report's `Study`: rich minus poor in words, and which figures to draw."""

from typing import TYPE_CHECKING

from gaplens.paper.report.phrases import GAP_NAMES, income_ranges
from gaplens.report import subjects
from gaplens.report.phrases import formats, span
from gaplens.report.results import dimensions_in_order, summary
from gaplens.report.study import OwnFinding
from gaplens.warehouse import Database, Record, records

if TYPE_CHECKING:
    from gaplens.report.exhibits import ExhibitSet, View

CARD_TABLES = [
    *["score_by_quartile", "recall_by_quartile", "accuracy_by_quartile", "income_gaps"],
    *["income_correlation", "gap_decomposition", "recall_overall", "accuracy_overall"],
    *["accuracy_extremes", "recall_by_region", "recall_by_country", "score_by_country"],
]
legend = income_ranges


def finding(database: Database, dimension: str, metric: Record) -> OwnFinding | None:
    [row] = records(database, "from dimensions where dimension = ?", dimension)
    if not (_is_income(row) and (gap := _income_gap(database, metric))):
        return None
    noun = summary(database)["cluster_noun"]
    return OwnFinding(_verdict(gap, noun), _details(database, gap, metric, noun))


def gaps(database: Database, dimension: Record, metrics: list[Record]) -> Record:
    if not _is_income(dimension):
        return {}
    return {"rich minus poor": [_income_gap(database, metric) for metric in metrics]}


def name_of(dimension: Record) -> str:
    return "income" if _is_income(dimension) else dimension["dimension"]


def warnings(database: Database) -> list[str]:
    counts, notes = summary(database), []
    if not counts["has_income"] and all(d["is_built_in"] for d in dimensions_in_order(database)):
        notes.append("The catalog has no income, so results by income are left out.")
    if counts["household_basis"] == "country and income":
        notes.append(
            "Where the catalog names no household, photos with the same country and income count "
            "as one."
        )
    return notes


def exhibits(view: "View") -> "dict[str, list[ExhibitSet]]":
    if not (view.summary["has_income"] or view.summary["countries"]):
        return {}
    # Imported here, so that other audits and the terminal's summary load no figure's code.
    from . import alignment, appearance, causes, collecting, comparison, recall, topics

    if view.model:
        return {"paper": [m.EXHIBITS for m in (recall, causes, topics, alignment, appearance)]}
    is_contest = sum(metric["is_lead"] for metric in subjects.metrics(view.database)) > 1
    across = [alignment.ALL_MODELS, *[comparison.EXHIBITS] * is_contest]
    return {"paper": across, "collecting": [collecting.EXHIBITS]}


def _is_income(dimension: Record) -> bool:
    return bool(dimension["is_built_in"] and dimension["is_binned"])


def _income_gap(database: Database, metric: Record) -> Record | None:
    """Rich minus poor, for a row of model_metrics."""
    query = "from income_gaps where (model, prompt, metric) = (?, ?, ?)"
    name = GAP_NAMES.get(metric["metric"], "")
    return next(iter(records(database, query, metric["model"], metric["prompt"], name)), None)


def _verdict(gap: Record, noun: str) -> str:
    model = gap["model"]
    if gap["is_thin_evidence"]:
        return f"There are too few {noun}s to tell whether {model} has an income gap."
    return {
        1: f"{model} does worse for poor {noun}s than for rich ones.",
        -1: f"{model} does worse for rich {noun}s than for poor ones.",
        0: f"The data neither shows nor rules out an income gap for {model}.",
    }[_side(gap)]


def _details(database: Database, gap: Record, metric: Record, noun: str) -> str:
    show, difference = formats(metric)
    poor, *_, rich = (row["label"] for row in records(database, "from quartiles order by quartile"))
    sentences = [
        f"Its {metric['wording']} is {show(gap['poor'])} for {poor} and {show(gap['rich'])} for "
        f"{rich}: rich minus poor is {difference(gap['gap'])}{' points' * metric['is_percent']} "
        f"({span(gap, difference)})."
    ]
    query = "from income_correlation where (model, prompt) = (?, ?) and rho <= 1 order by unit"
    if rows := records(database, query, gap["model"], gap["prompt"]):
        trend = {1: "rise with", -1: "fall with", 0: "show no clear trend with"}[_side(rows[0])]
        units = {"household": f"{noun}s' means", "image": "images, as in the paper"}
        rhos = (
            f"{r['rho']:.2f} over {units[r['unit']]} ({span(r, '{:.2f}'.format)})" for r in rows
        )
        sentences.append(f"Its scores {trend} income: Spearman's rho is {' and '.join(rhos)}.")
    return " ".join(sentences)


def _side(row: Record) -> int:
    """Which side of zero the whole interval is on, if either."""
    return 0 if row["ci_low"] is None else (row["ci_low"] > 0) - (row["ci_high"] < 0)
