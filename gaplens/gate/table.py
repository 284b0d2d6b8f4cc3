"""The table in the gate's output. It shows the failures first, and is cut to fit a screen.

In this module, a check is an entry of `Comparison.checks`.
"""

from gaplens.base.directions import direction_clauses
from gaplens.base.errors import counted, some
from gaplens.base.formatting import formats, sizes, with_interval
from gaplens.gate.check import OVERALL, SEVERITY, WHOLE_DATASET, WORST
from gaplens.warehouse import Record

_MOST_LEVELS = 12

Line = tuple[Record, Record]  # an entry of `Comparison.checks`, and one of its rows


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
    for check, row in [*levels[:_MOST_LEVELS], *wholes]:
        show, is_whole = formats(check)[0], row is check["overall"]
        name = row["label"] if is_one else f"{check['dimension']} = {row['label']}"
        names = [*([] if is_one else [check["wording"]]), WHOLE_DATASET if is_whole else name]
        changes = _changes(check, row, "gate_" if is_every else "")
        if has_ratio and not check["max_ratio"]:
            changes.append("")
        verdict = (row["gate_verdict"] or "not judged") if is_every or row["level"] == WORST else ""
        table.append([*names, show(row["baseline"]), show(row["candidate"]), *changes, verdict])
    return table


def remarks(checks: list[Record], rule: str) -> list[str]:
    """The sentences under the table: the rows that were cut, the metrics' directions, and any loss
    that the rule `worst` lets pass."""
    found = []
    if hidden := _lines(checks, rule)[0][_MOST_LEVELS:]:
        verdicts = [row["gate_verdict"] or "not judged" for _, row in hidden]
        counts = ", ".join(f"{verdicts.count(each):,} {each}" for each in dict.fromkeys(verdicts))
        counts = f" ({counts})" if rule == "every" or len(checks) > 1 else ""
        found.append(f"{counted(len(hidden), 'more row')}{counts}: --format json has them all.")
    found += _directions(checks)
    losing = [check for check in checks if check["sure_losses"]]
    if rule != "every" and losing:
        check = losing[0]
        size, unit = sizes(check), " points" if check["is_percent"] else ""
        if check["max_ratio"]:
            size, unit = _ratio, " times"
        each = (
            f"{x['label']} (at least {size(x['at_least'])}{unit})" for x in check["sure_losses"]
        )
        found.append(
            f"This rule judges the worst level alone. --rule every would fail: it finds "
            f"{check['limit']} for {some(each)}."
        )
    return found


def _directions(checks: list[Record]) -> list[str]:
    """Says which way is better in the user's own metrics, and in those that should be near zero."""
    clauses = direction_clauses(
        c for c in checks if not c["is_built_in"] or c["direction"] == "zero"
    )
    found = [f"In {clauses[way]}." for way in ("lower", "higher") if way in clauses]
    if "zero" in clauses:
        found.append(f"In {clauses['zero']}, so its figures here are distances from zero.")
    return found


def _lines(checks: list[Record], rule: str) -> tuple[list[Line], list[Line]]:
    """The rows for levels, with the worst verdicts first, and the rows that are never cut."""
    by_metric = {check["wording"]: check for check in reversed(checks) if check["overall"]}
    wholes = [(check, check["overall"]) for check in reversed(by_metric.values())]
    worst = [(check, check["levels"][-1]) for check in checks if check["levels"]]
    levels = [
        (check, row)
        for check in checks
        if check["dimension"] != OVERALL
        for row in check["levels"][:-1]
    ]
    if rule == "every":
        levels.sort(key=_severity)
    elif len(checks) == 1:
        wholes += worst
    else:
        levels = sorted(worst, key=_severity)
    return _with_figures(levels), _with_figures(wholes)


def _severity(line: Line) -> tuple[int, float]:
    """A sort key: by verdict, and then by the size of the loss relative to its limit."""
    check, row = line
    loss = (row["difference"] or 0) * (-1 if check["direction"] == "higher" else 1)
    if check["max_ratio"]:
        size = (row["error_ratio"] or (float("inf") if loss > 0 else 0)) / check["max_ratio"]
    else:
        size = loss / (check["tolerance"] or 1)
    return SEVERITY.index(row["gate_verdict"]), -round(size, 9)


def _with_figures(lines: list[Line]) -> list[Line]:
    return [(check, row) for check, row in lines if row["difference"] is not None]


def _changes(check: Record, row: Record, prefix: str) -> list[str]:
    """The cell for the difference, and one for the ratio of errors if the check has such a
    limit."""
    show = formats(check)[1]
    if check["max_ratio"]:
        return [show(row["difference"]), _ratio_cell(row)]
    if row[f"{prefix}ci_low"] is None and not row["is_thin_evidence"]:  # no interval was recorded
        return [show(row["difference"])]
    return [with_interval(row, "difference", show, prefix)]


def _ratio_cell(row: Record) -> str:
    if row["is_thin_evidence"]:
        return "thin evidence"
    ratio, low, high = row["error_ratio"], row["ratio_ci_low"], row["ratio_ci_high"]
    interval = f"{_ratio(low)} or more" if high is None else f"{_ratio(low)} to {_ratio(high)}"
    return f"{'baseline has none' if ratio is None else _ratio(ratio)} ({interval})"


def _ratio(value: float) -> str:
    return f"{value:.2f}"
