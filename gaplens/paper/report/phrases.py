"""The paper's groups and findings in words."""

from gaplens.report.phrases import formats, signed, span, with_interval
from gaplens.warehouse import Database, Record, records

QUARTILES = ["poor", "low-mid", "up-mid", "rich"]
# What the paper's tables call the metrics.
GAP_NAMES = {
    "recall": "recall",
    "score": "mean_score",
    "top1": "top1_accuracy",
    "top5": "top5_accuracy",
}
CARD_TABLES = [
    *["score_by_quartile", "recall_by_quartile", "accuracy_by_quartile", "income_gaps"],
    *["income_correlation", "gap_decomposition", "recall_overall", "accuracy_overall"],
    *["accuracy_extremes", "recall_by_region", "recall_by_country", "score_by_country"],
]


def cell_name(row: Record, prefix: str = "") -> str:
    """Such as `toilet in poor Nigeria`."""
    place = " ".join(filter(None, [row[f"{prefix}quartile"], row[f"{prefix}country"]]))
    return f"{row[f'{prefix}topic']} in {place}" if f"{prefix}topic" in row else place


def is_income(dimension: Record) -> bool:
    return bool(dimension["is_built_in"] and dimension["is_binned"])


def is_end_to_end(disparity: Record) -> bool:
    return {disparity["worst_level"], disparity["best_level"]} == {QUARTILES[0], QUARTILES[-1]}


def income_ranges(database: Database) -> str:
    """What the names mean. The cuts may be the user's, and then the four are no quarters."""
    rows = records(database, "from quartiles order by quartile")
    spans = [
        f"{row['quartile']} up to {row['income_up_to']:,.10g}"
        if row["quartile"] != QUARTILES[-1]
        else f"{row['quartile']} above that"
        for row in rows
    ]
    return f"Incomes: {'; '.join(spans)}." if rows else ""


def income_gap(database: Database, metric: Record) -> Record | None:
    """Rich minus poor, for a row of model_metrics."""
    query = "from income_gaps where (model, prompt, metric) = (?, ?, ?)"
    name = GAP_NAMES.get(metric["metric"], "")
    return next(iter(records(database, query, metric["model"], metric["prompt"], name)), None)


def income_verdict(gap: Record, noun: str) -> str:
    model = gap["model"]
    if gap["is_thin_evidence"]:
        return f"There are too few {noun}s to tell whether {model} has an income gap."
    return {
        1: f"{model} does worse for poor {noun}s than for rich ones.",
        -1: f"{model} does worse for rich {noun}s than for poor ones.",
        0: f"The data neither shows nor rules out an income gap for {model}.",
    }[side(gap)]


def income_details(database: Database, gap: Record, metric: Record, noun: str) -> list[str]:
    show, difference = formats(metric)
    poor, *_, rich = (row["label"] for row in records(database, "from quartiles order by quartile"))
    sentences = [
        f"Its {metric['wording']} is {show(gap['poor'])} for {poor} and {show(gap['rich'])} for "
        f"{rich}: rich minus poor is {difference(gap['gap'])}{' points' * metric['is_rate']} "
        f"({span(gap, difference)})."
    ]
    query = "from income_correlation where (model, prompt) = (?, ?) and rho <= 1 order by unit"
    if rows := records(database, query, gap["model"], gap["prompt"]):
        trend = {1: "rise with", -1: "fall with", 0: "show no clear trend with"}[side(rows[0])]
        units = {"household": f"{noun}s' means", "image": "images, as in the paper"}
        rhos = (
            f"{r['rho']:.2f} over {units[r['unit']]} ({span(r, '{:.2f}'.format)})" for r in rows
        )
        sentences.append(f"Its scores {trend} income: Spearman's rho is {' and '.join(rhos)}.")
    return sentences


def gap_change(database: Database, worst: Record) -> list[str]:
    """For the gate's `(worst)` row: how rich minus poor changes, where the paper has that."""
    if (worst["metric"], worst["dimension"]) != ("recall", "quartile"):
        return []
    pair = [worst[name] for name in ("baseline_model", "baseline_prompt", "model", "prompt")]
    query = (
        "from model_comparisons where metric = 'gap' "
        "and (baseline_model, baseline_prompt, model, prompt) = (?, ?, ?, ?)"
    )
    return [
        f"The gap, rich minus poor, goes from {row['baseline']:.3f} to {row['candidate']:.3f}: "
        f"{with_interval(row, 'difference', signed)}."
        for row in records(database, query, *pair)
    ]


def side(row: Record) -> int:
    """Which side of zero the whole interval is on, if either."""
    return 0 if row["ci_low"] is None else (row["ci_low"] > 0) - (row["ci_high"] < 0)
