"""The table of `compare`: each level's figures for both models, and their difference.

In this module, a check is an entry of `Comparison.checks`.
"""

from gaplens.base.errors import some
from gaplens.base.formatting import formats, sizes, with_interval
from gaplens.gate.base import WHOLE_DATASET, WORST
from gaplens.gate.table import (
    MOST_LEVELS,
    NOT_JUDGED,
    Line,
    cut_note,
    direction_notes,
    level_lines,
    ratio_cell,
    ratio_text,
    whole_lines,
    worst_first,
)
from gaplens.warehouse import Record


def cells(checks: list[Record], rule: str) -> list[list[str]]:
    """The header and the rows. A row shows a verdict only if the rule judges its interval."""
    is_every, is_one = rule == "every", len(checks) == 1
    has_ratio = any(check["max_ratio"] for check in checks)
    unit = " in points" if all(check["is_percent"] for check in checks) else ""
    interval = "95% interval" if is_one and not (is_every or has_ratio) else "the gate's interval"
    changes = [f"difference{unit} ({interval})"]
    if has_ratio:
        changes = [f"difference{unit}", f"ratio of errors ({interval})"]
    names = [checks[0]["title"]] if is_one else ["metric", "group"]
    table = [[*names, "baseline", "candidate", *changes, "verdict"]]
    levels, wholes = _lines(checks, rule)
    for check, row in [*levels[:MOST_LEVELS], *wholes]:
        show, is_whole = formats(check)[0], row is check["overall"]
        name = row["label"] if is_one else f"{check['dimension']} = {row['label']}"
        names = [*([] if is_one else [check["wording"]]), WHOLE_DATASET if is_whole else name]
        changes = _changes(check, row, "gate_" if is_every else "")
        if has_ratio and not check["max_ratio"]:
            changes.append("")
        verdict = (row["gate_verdict"] or NOT_JUDGED) if is_every or row["level"] == WORST else ""
        table.append([*names, show(row["baseline"]), show(row["candidate"]), *changes, verdict])
    return table


def remarks(checks: list[Record], rule: str) -> list[str]:
    """The sentences under the table: the rows that were cut, the metrics' directions, and any loss
    that the rule `worst` lets pass."""
    found = cut_note(_lines(checks, rule)[0], has_verdicts=rule == "every" or len(checks) > 1)
    found += direction_notes(checks)
    losing = [check for check in checks if check["sure_losses"]]
    if rule != "every" and losing:
        check = losing[0]
        size, unit = sizes(check), " points" if check["is_percent"] else ""
        if check["max_ratio"]:
            size, unit = ratio_text, " times"
        each = (
            f"{x['label']} (at least {size(x['at_least'])}{unit})" for x in check["sure_losses"]
        )
        found.append(
            f"This rule judges the worst level alone. --rule every would fail: it finds "
            f"{check['limit']} for {some(each)}."
        )
    return found


def _lines(checks: list[Record], rule: str) -> tuple[list[Line], list[Line]]:
    """The rows for levels, with the worst verdicts first, and the rows that are never cut."""
    levels, wholes = level_lines(checks), whole_lines(checks)
    worst = [(check, check["levels"][-1]) for check in checks if check["levels"]]
    if rule == "every":
        levels = worst_first(levels, _relative_loss)
    elif len(checks) == 1:
        wholes += worst
    else:
        levels = worst_first(worst, _relative_loss)
    return _with_figures(levels), _with_figures(wholes)


def _relative_loss(check: Record, row: Record) -> float:
    """The size of a row's loss relative to its limit."""
    loss = (row["difference"] or 0) * (-1 if check["direction"] == "higher" else 1)
    if check["max_ratio"]:
        return (row["error_ratio"] or (float("inf") if loss > 0 else 0)) / check["max_ratio"]
    return loss / (check["tolerance"] or 1)


def _with_figures(lines: list[Line]) -> list[Line]:
    return [(check, row) for check, row in lines if row["difference"] is not None]


def _changes(check: Record, row: Record, prefix: str) -> list[str]:
    """The cell for the difference, and one for the ratio of errors if the check has such a
    limit."""
    show = formats(check)[1]
    if check["max_ratio"]:
        return [show(row["difference"]), ratio_cell(row, "baseline")]
    if row[f"{prefix}ci_low"] is None and not row["is_thin_evidence"]:  # no interval was recorded
        return [show(row["difference"])]
    return [with_interval(row, "difference", show, prefix)]
