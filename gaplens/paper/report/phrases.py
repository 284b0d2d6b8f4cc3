"""The paper's groups and findings in words."""

from gaplens.report.phrases import points, with_interval
from gaplens.warehouse import Database, Record, records

QUARTILES = ["poor", "low-mid", "up-mid", "rich"]
# What the paper's tables call the metrics.
GAP_NAMES = {
    "recall": "recall",
    "score": "mean_score",
    "top1": "top1_accuracy",
    "top5": "top5_accuracy",
}


def cell_name(row: Record, prefix: str = "") -> str:
    """Such as `toilet in poor Nigeria`."""
    place = " ".join(filter(None, [row[f"{prefix}quartile"], row[f"{prefix}country"]]))
    return f"{row[f'{prefix}topic']} in {place}" if f"{prefix}topic" in row else place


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
        f"The gap, rich minus poor, goes from {points(row['baseline'])} to "
        f"{points(row['candidate'])} points: {with_interval(row, 'difference', points)}."
        for row in records(database, query, *pair)
    ]
