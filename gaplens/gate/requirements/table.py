"""The table of `check`: each level's figure beside its requirement.

In this module, a check is an entry of `Assessment.checks`.
"""

import math
from functools import partial

from gaplens.base.formatting import formats, with_interval
from gaplens.gate.base import full_name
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

_MOST_DECIMALS = 12


def cells(checks: list[Record], most_levels: int = MOST_LEVELS) -> list[list[str]]:
    """The header and the rows."""
    is_on_estimates = checks[0]["on"] == "estimates"
    header = [
        "requirement",
        "group",
        "figure" if is_on_estimates else "figure (the gate's interval)",
    ]
    table = [[*header, "verdict"]]
    for check, row in [*worst_levels(checks)[:most_levels], *whole_lines(checks)]:
        table.append([check["requirement"], full_name(row), figure(check, row), _verdict(row)])
    return table


def remarks(checks: list[Record]) -> list[str]:
    """The sentences under the table: the rows that were cut, and the metrics' directions."""
    metrics = [check | {"wording": check["metric_wording"]} for check in checks]
    return [*cut_note(worst_levels(checks)), *direction_notes(metrics)]


def figure(check: Record, row: Record) -> str:
    """A row's figure or ratio, with the interval that it is judged by."""
    show, is_on_estimates = partial(_beside_limit, check), check["on"] == "estimates"
    if not check["max_ratio"]:
        if is_on_estimates:
            return show(row["estimate"])
        return with_interval(row, "estimate", show, "gate_")
    ratio = row["error_ratio"]
    if is_on_estimates or row["is_thin_evidence"]:
        text = "the rest has none" if ratio is None else show(ratio)
        return text if is_on_estimates else f"{text} (too few to judge)"
    return ratio_cell(row, "the rest", show)


def _beside_limit(check: Record, value: float) -> str:
    """A number in its usual format, or with more decimals where rounding would put it on the limit
    or across it."""
    is_percent = check["is_percent"] and not check["max_ratio"]
    scale, unit = (100, "%") if is_percent else (1, "")
    text = (ratio_text if check["max_ratio"] else formats(check)[0])(value)

    def side(number: float) -> int:
        difference = round(number - check["bound"], _MOST_DECIMALS)
        return (difference > 0) - (difference < 0)

    for decimals in range(2, _MOST_DECIMALS):
        if side(float(text.removesuffix("%")) / scale) == side(value):
            break
        text = f"{scale * value:.{decimals}f}{unit}"
    return text


def _verdict(row: Record) -> str:
    verdict = row["gate_verdict"] or NOT_JUDGED
    return f"{verdict} (results are missing)" if row["may_hide_failure"] else verdict


def worst_levels(checks: list[Record]) -> list[Line]:
    """The worst verdicts come first. Within a verdict, the requirements keep their order, and each
    starts with its worst level."""
    order = list(dict.fromkeys(check["requirement"] for check in checks))
    lines = worst_first(level_lines(checks), _loss)
    return worst_first(lines, lambda check, _: -order.index(check["requirement"]))


def _loss(check: Record, row: Record) -> float:
    if not check["max_ratio"]:
        return -row["estimate"] if check["setting"] == "min" else row["estimate"]
    has_errors = row["estimate"] != row["other"]
    return row["error_ratio"] or (math.inf if has_errors and row["error_ratio"] is None else 0)
