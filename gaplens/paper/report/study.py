"""The paper's part in the report. This module implements `gaplens.report.study.Study`."""

from typing import TYPE_CHECKING

from gaplens.base.formatting import formats
from gaplens.paper.report.phrases import GAP_NAMES, income_ranges
from gaplens.report import subjects
from gaplens.report.phrases import span, unit_suffix, variant_name
from gaplens.report.study import OwnFinding
from gaplens.warehouse import Database, Record, records
from gaplens.warehouse.lookups import dimensions_in_order, summary

if TYPE_CHECKING:
    from gaplens.report.exhibits import ExhibitSet, View

CARD_TABLES = [
    *["score_by_quartile", "recall_by_quartile", "accuracy_by_quartile", "income_gaps"],
    *["income_correlation", "gap_decomposition", "recall_overall", "accuracy_overall"],
    *["accuracy_extremes", "recall_by_region", "recall_by_country", "score_by_country"],
]
legend = income_ranges


def finding(database: Database, dimension: str, metric: Record) -> OwnFinding | None:
    """The gap between rich and poor homes in words, if the dimension is the income quartile."""
    query = """
        from income_gaps where (model, prompt, metric) = (?, ?, ?)
            and ? in (select dimension from dimensions where is_built_in and is_binned)
    """
    name = GAP_NAMES.get(metric["metric"], "")
    if not (found := records(database, query, metric["model"], metric["prompt"], name, dimension)):
        return None
    gap, show = found[0], formats(metric)[0]
    worse, better = ("poor", "rich") if _side(gap) > 0 else ("rich", "poor")
    verdict = (
        f"{variant_name(gap)}'s {metric['wording']} is worse for {worse} homes than for {better} "
        f"ones: {show(gap[worse])} against {show(gap[better])}."
    )
    details = _details(database, gap, metric, summary(database)["cluster_noun"])
    return OwnFinding(verdict, details, "income_gaps", is_sure=_side(gap) != 0)


def sets_aside(database: Database) -> list[str]:
    """Leaves retrieval recall out of audits without incomes, where readers would mistake it for
    the true positive rate."""
    return [] if summary(database)["has_income"] else ["recall"]


def name_of(dimension: Record) -> str:
    is_income = dimension["is_built_in"] and dimension["is_binned"]
    return "income" if is_income else dimension["dimension"]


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
    # Imported here, so that other audits and the terminal's summary do not load the drawing code.
    from . import alignment, appearance, causes, collecting, comparison, recall, topics

    if view.model:
        return {"paper": [m.EXHIBITS for m in (recall, causes, topics, alignment, appearance)]}
    is_contest = sum(metric["is_lead"] for metric in subjects.metrics(view.database)) > 1
    across = [alignment.ALL_MODELS, comparison.EXHIBITS] if is_contest else [alignment.ALL_MODELS]
    return {"paper": across, "collecting": [collecting.EXHIBITS]}


def _details(database: Database, gap: Record, metric: Record, noun: str) -> list[str]:
    """The gap with its interval, and for the lead metric the correlation of scores with income."""
    difference, unit = formats(metric)[1], unit_suffix(metric)
    sentences = [
        f"Rich homes minus poor ones, the paper's comparison, is {difference(gap['gap'])}"
        f"{unit} ({span(gap, difference)})."
    ]
    if gap["is_thin_evidence"]:  # the gap is omitted, since it could expose one household
        sentences = [f"There are too few {noun}s to compare rich homes with poor ones."]
    query = "from income_correlation where (model, prompt) = (?, ?) and rho <= 1 order by unit"
    if metric["is_lead"] and (rows := records(database, query, gap["model"], gap["prompt"])):
        trend = {1: "rise with", -1: "fall with", 0: "show no clear trend with"}[_side(rows[0])]
        units = {"household": f"{noun}s' means", "image": "images, as in the paper"}
        rhos = (
            f"{r['rho']:.2f} over {units[r['unit']]} ({span(r, '{:.2f}'.format)})" for r in rows
        )
        sentences.append(f"Its scores {trend} income: Spearman's rho is {' and '.join(rhos)}.")
    return sentences


def _side(row: Record) -> int:
    """1 if the row's whole interval is above zero, -1 if it is below, and otherwise 0."""
    return 0 if row["ci_low"] is None else (row["ci_low"] > 0) - (row["ci_high"] < 0)
