"""A card's table of the results under conditions."""

from gaplens.base.formatting import formats, with_interval
from gaplens.gate.base import full_name, is_whole
from gaplens.report.findings.conditions import EFFECTS, metric_of
from gaplens.report.findings.facts import VARIANT, Facts
from gaplens.report.phrases import unit_suffix
from gaplens.warehouse import Record

_MOST_ROWS = 60
_HEADING = ["condition", "group", "metric", "clean", "changed", "change (95% interval)"]


def condition_table(facts: Facts, model: str) -> tuple[list[list[str]], list[str]]:
    """The table, which is empty if the model has no such results, and the notes under it. It has
    the lead metric for each group, and any other metric where the harm is unequal."""
    every = facts.rows(EFFECTS, {"model": model, "prompt": "default"}, *VARIANT)
    solid = [row for row in every if row["dimension"] == "overall" or not row["is_thin_evidence"]]
    rows = [row for row in solid if metric_of(facts, row)["is_lead"] or _is_unequal(row)]
    if not rows:
        return [], []
    notes = [*dict.fromkeys(f"{row['condition']}: {row['description']}." for row in rows)]
    notes.append(
        "Each row uses the photos that have a result both clean and changed. The last column "
        "compares a group's change with that of the other groups, and is corrected for all "
        "conditions and groups."
    )
    if len(rows) > _MOST_ROWS:
        rows = [row for row in rows if row["dimension"] == "overall" or _is_unequal(row)]
        notes.append("Groups whose change is not shown to differ from the rest's are left out.")
    return [[*_HEADING, "against the rest"], *(_cells(facts, row) for row in rows)], notes


def _is_unequal(row: Record) -> bool:
    return row["verdict"] in ("worse", "better")


def _cells(facts: Facts, row: Record) -> list[str]:
    metric = metric_of(facts, row)
    show, change = formats(metric)
    return [
        row["condition"],
        f"all {facts.unit}s" if is_whole(row) else full_name(row),
        metric["wording"],
        show(row["clean"]),
        show(row["estimate"]),
        with_interval(row, "change", change) + unit_suffix(metric),
        row["verdict"] or "",
    ]
