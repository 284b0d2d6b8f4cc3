"""Corrects the gate's intervals for the number of checks.

A pass needs every check to pass, so it needs no correction. A failure needs only one, so it does.
The warehouse's intervals are right for a single check, and here the bound that can show a loss is
widened to allow for all of them.
"""

import math
from collections.abc import Sequence

from gaplens.gate.base import MISSING, WORST, BaseCheck, critical
from gaplens.gate.check import Check
from gaplens.warehouse import Record

_FALSE_ALARMS = 0.05  # the chance of failing a model that loses no more than is allowed
STORED_TAIL = 0.025  # the probability in each tail of an uncorrected interval


def corrected_tail(checks: Sequence[BaseCheck]) -> float:
    """The chance of a false alarm that each row may have, by Bonferroni's correction over all the
    rows that can fail. The whole dataset counts once for each subject."""
    levels = sum(not row["is_thin_evidence"] for check in checks for row in check.levels)
    wholes = len({check.subject for check in checks if check.overall})
    return _FALSE_ALARMS / max(1, levels + wholes)


def widening(stored: float, wanted: float, degrees: float) -> float:
    """The factor by which a margin grows as its tail probability goes from `stored` to `wanted`."""
    return critical(wanted, degrees) / critical(stored, degrees)


def correct_for_all(checks: list[Check]) -> None:
    """Corrects the intervals of paired differences. No interval gets narrower."""
    tail = corrected_tail(checks)
    for check in checks:
        testable = [row for row in check.rows[:-1] if not row["is_thin_evidence"]]
        fewest = min((row["degrees"] or math.inf for row in testable), default=math.inf)
        for row in [*check.rows, *filter(None, [check.overall])]:
            # A stored interval is already corrected for its dimension's levels and the dataset.
            shares = 2 if row is check.overall else 1 + sum(r["level"] != MISSING for r in testable)
            stored, wanted = STORED_TAIL / shares, tail
            if row["level"] == WORST:
                stored, wanted = STORED_TAIL, _FALSE_ALARMS / len(checks)
            if wanted < stored and not row["is_thin_evidence"]:
                _widen(check, row, widening(stored, wanted, row["degrees"] or fewest))


def _widen(check: Check, row: Record, growth: float) -> None:
    """Multiplies the margin on the side that can show a loss by `growth`."""
    end = "high" if check.metric["direction"] == "higher" else "low"
    name = f"ci_{end}" if row["level"] == WORST else f"gate_ci_{end}"
    if row[name] is not None:
        row[name] = row["difference"] + growth * (row[name] - row["difference"])
        row[name] = max(-1, min(1, row[name])) if check.metric["is_rate"] else row[name]
    if low := row["ratio_ci_low"]:
        ratio = row["error_ratio"]
        # Where the baseline has no error, its upper bound grows with the square of t.
        row["ratio_ci_low"] = ratio * (low / ratio) ** growth if ratio else low / growth**2
