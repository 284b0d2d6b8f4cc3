"""Turns the warehouse's intervals into the gate's.

The end that decides a pass is that of a plain 95% interval. The end that decides a failure is
corrected for all the checks, and is never nearer than the warehouse has it.
"""

import math

from gaplens.gate.base import MISSING, critical
from gaplens.gate.correction import STORED_TAIL, corrected_tail, widening
from gaplens.gate.requirements.requirement import Requirement
from gaplens.warehouse import Record

_MOST_BORROWED = 8  # a contrast has at most so many times its level's own degrees of freedom


def set_gate_intervals(checks: list[Requirement]) -> None:
    """Sets `gate_ci_low` and `gate_ci_high` in each row that has an interval, or for a ratio
    `ratio_ci_low` and `ratio_ci_high`. Where the estimates are judged, none has one."""
    tail = corrected_tail(checks)
    for check in checks:
        for row in check.judged:
            if check.is_on_estimates:
                row["ratio_ci_low"] = row["ratio_ci_high"] = None
            elif check.max_ratio:
                row["ratio_ci_low"], row["ratio_ci_high"] = _ratio_interval(check, row, tail)
            else:
                row["gate_ci_low"], row["gate_ci_high"] = _figure_interval(check, row, tail)


def _figure_interval(check: Requirement, row: Record, tail: float) -> tuple[float, float]:
    figure, low, high = row["estimate"], row["ci_low"], row["ci_high"]
    tail = min(tail, STORED_TAIL)
    if check.metric["is_rate"]:
        least, most = _least_rate(figure, row, tail), 1 - _least_rate(1 - figure, row, tail)
    else:
        growth = widening(STORED_TAIL, tail, row["clusters"] - 1)
        least, most = figure - growth * (figure - low), figure + growth * (high - figure)
    if check.setting == "min":
        return low, max(high, most)
    low = min(low, least)
    return max(0.0, low) if check.metric["direction"] == "zero" else low, high


def _least_rate(rate: float, row: Record, tail: float) -> float:
    """Clopper and Pearson's lower bound, since Wilson's accuses too often where few errors are
    expected. As Korn and Graubard propose, trials that were estimated from few clusters count as
    fewer, though here never as fewer than those clusters."""
    import numpy as np

    from gaplens.base.distributions import least_rate  # SciPy is slow to import

    trials, clusters = row["trials"], row["clusters"]
    discount = (critical(tail, math.inf) / critical(tail, clusters - 1)) ** 2
    trials = max(discount * trials, min(trials, clusters))
    return float(least_rate(*map(np.array, (tail, max(0, rate) * trials, trials))))


def _ratio_interval(check: Requirement, row: Record, tail: float) -> tuple[float, float | None]:
    """The bounds of a level's errors over the rest's. An infinite upper bound is None."""
    own = row["clusters"] - 1
    degrees = min(own + row["other_clusters"] - 1, _MOST_BORROWED * own)
    errors, others = (max(0, check.errors(row[side])) for side in ("estimate", "other"))
    stored = STORED_TAIL / row.get("tests", 1)
    bounds = []
    for side, name, wanted in [(-1, "low", min(tail, stored)), (1, "high", STORED_TAIL)]:
        t, bound = critical(wanted, degrees), row[f"ratio_ci_{name}"]
        if row["level"] == MISSING:
            margin = _margin(errors, row["trials"], side * t)
            other_margin = _margin(others, row["other_trials"], -side * t)
            bound = _ratio_bound(errors, others, margin, other_margin, side)
        elif bound and wanted != stored:
            # Split the stored bound's distance into the level's margin and the rest's, so that
            # each can be scaled to the wanted t in its own way.
            old_t = critical(stored, degrees)
            distance = abs(math.sqrt(errors) - math.sqrt(bound * others))
            old, new = (_margin(errors, row["trials"], side * each) for each in (old_t, t))
            margin = min(distance, old)
            other_margin = math.sqrt((distance**2 - margin**2) / bound) * t / old_t
            margin *= new / old if old else 1
            bound = _ratio_bound(errors, others, margin, other_margin, side)
        bounds.append(bound)
    return bounds[0] or 0.0, bounds[1]


def _margin(rate: float, trials: float, t: float) -> float:
    """The distance from a rate's square root to that of its bound, on Anscombe's arcsine scale as
    in `contrasts`. A negative `t` gives the lower bound."""
    angle = math.asin(math.sqrt((min(1, rate) * trials + 3 / 8) / (trials + 3 / 4)))
    bound = math.sin(min(math.pi / 2, max(0, angle + t / math.sqrt(4 * trials + 2))))
    return max(0, math.copysign(1, t) * (bound - math.sqrt(rate)))


def _ratio_bound(
    errors: float, others: float, margin: float, other_margin: float, side: int
) -> float | None:
    """Fieller's lower (`side` -1) or upper bound of `errors / others`, worked out on their square
    roots. It is the square of an r that solves (√errors - r √others)² = margin² + r² other_margin².
    None stands for infinity."""
    square, middle = others - other_margin**2, math.sqrt(errors * others)
    constant = errors - margin**2
    root = middle + math.sqrt(max(0, middle**2 - square * constant))
    if side < 0:
        return (constant / root) ** 2 if constant > 0 and root > 0 else 0.0
    return (root / square) ** 2 if square > 0 else None
