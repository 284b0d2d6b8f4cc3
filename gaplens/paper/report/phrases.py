"""The paper's groups and findings in words."""

from gaplens.base.formatting import points, with_interval
from gaplens.warehouse import Database, Record, records

QUARTILES = ["poor", "low-mid", "up-mid", "rich"]
# The name that the paper's tables, such as `income_gaps`, use for each metric.
GAP_NAMES = {
    "recall": "recall",
    "score": "mean_score",
    "top1": "top1_accuracy",
    "top5": "top5_accuracy",
}


def money(value: float) -> str:
    return f"{value:,.0f}"


def cell_name(row: Record, prefix: str = "") -> str:
    """Such as `toilet in poor Nigeria`."""
    place = " ".join(filter(None, [row[f"{prefix}quartile"], row[f"{prefix}country"]]))
    return f"{row[f'{prefix}topic']} in {place}" if f"{prefix}topic" in row else place


def income_ranges(database: Database) -> str:
    """A sentence that gives each quartile's range of incomes. Empty if the audit has none."""
    rows = records(database, "from quartiles order by quartile")
    spans = [
        f"{row['quartile']} up to {row['income_up_to']:,.10g}"
        if row["quartile"] != QUARTILES[-1]
        else f"{row['quartile']} above that"
        for row in rows
    ]
    return f"Incomes: {'; '.join(spans)}." if rows else ""


def gap_change(database: Database, worst: Record) -> list[str]:
    """A sentence on how the gap between rich and poor differs between two models.

    `worst` is the gate's comparison of their worst levels. The list is empty unless that is of
    recall by quartile.
    """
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
