"""What the tables of both gates share. They show the failures first, and are cut to fit a screen.

In this module, a check is an entry of `Result.checks`.
"""

from collections.abc import Callable

from gaplens.base.directions import direction_clauses
from gaplens.base.errors import counted
from gaplens.base.formatting import Format
from gaplens.gate.base import SEVERITY, WORST, is_whole
from gaplens.warehouse import Record

MOST_LEVELS = 12
NOT_JUDGED = "not judged"

Line = tuple[Record, Record]  # a check, and one of its rows


def level_lines(checks: list[Record]) -> list[Line]:
    """The rows of each check's own levels."""
    return [
        (check, row)
        for check in checks
        for row in check["levels"]
        if row["level"] != WORST and not is_whole(check)
    ]


def whole_lines(checks: list[Record]) -> list[Line]:
    """The whole dataset's rows. Checks that differ only in their dimension share one."""
    first = {check["wording"]: check for check in reversed(checks) if check["overall"]}
    return [(check, check["overall"]) for check in reversed(first.values())]


def worst_first(lines: list[Line], loss: Callable[[Record, Record], float]) -> list[Line]:
    """Sorts by verdict, and then by the size of the loss."""
    return sorted(
        lines, key=lambda line: (SEVERITY.index(line[1]["gate_verdict"]), -round(loss(*line), 9))
    )


def cut_note(levels: list[Line], has_verdicts: bool = True) -> list[str]:
    """A sentence that counts the rows beyond `MOST_LEVELS`, if there are any."""
    if not (hidden := levels[MOST_LEVELS:]):
        return []
    verdicts = [row["gate_verdict"] or NOT_JUDGED for _, row in hidden]
    counts = ", ".join(f"{verdicts.count(each):,} {each}" for each in dict.fromkeys(verdicts))
    counts = f" ({counts})" if has_verdicts else ""
    return [f"{counted(len(hidden), 'more row')}{counts}: --format json has them all."]


def direction_notes(checks: list[Record]) -> list[str]:
    """Says which way is better in the user's own metrics, and in those that should be near zero."""
    clauses = direction_clauses(
        c for c in checks if not c["is_built_in"] or c["direction"] == "zero"
    )
    found = [f"In {clauses[way]}." for way in ("lower", "higher") if way in clauses]
    if "zero" in clauses:
        found.append(f"In {clauses['zero']}, so its figures here are distances from zero.")
    return found


def ratio_text(value: float) -> str:
    return f"{value:.2f}"


def ratio_cell(row: Record, other: str, show: Format = ratio_text) -> str:
    """A ratio of errors with its interval. `other` names the side that it is divided by."""
    if row["is_thin_evidence"]:
        return "thin evidence"
    ratio, low, high = row["error_ratio"], row["ratio_ci_low"], row["ratio_ci_high"]
    interval = f"{show(low)} or more" if high is None else f"{show(low)} to {show(high)}"
    return f"{f'{other} has none' if ratio is None else show(ratio)} ({interval})"
