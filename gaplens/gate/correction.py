"""The gate's intervals, once it is known how many checks there are.

To pass, every check must, which needs no correction. To fail on any one does. The intervals of
`comparisons` allow for one check, so the end that can prove a loss is widened here for all of them.
"""

import math

from gaplens.gate.check import MISSING, WORST, Check
from gaplens.warehouse import Record

_FALSE_ALARMS = 0.05  # the chance of failing a model that loses no more than is allowed
_STORED_TAIL = 0.025  # that of each side of an interval, before any correction


def correct_for_all(checks: list[Check]) -> None:
    """Bonferroni's correction, over all the rows that a rule can fail on. It only widens."""
    levels = sum(not row["is_thin_evidence"] for check in checks for row in check.levels)
    tests = levels + len({check.metric_title for check in checks})  # and each whole dataset
    for check in checks:
        solid = [row for row in check.rows[:-1] if not row["is_thin_evidence"]]
        fewest = min((row["degrees"] or math.inf for row in solid), default=math.inf)
        for row in [*check.rows, *filter(None, [check.overall])]:
            # The stored interval allows for the named levels of its dimension, and the dataset.
            allowed = 2 if row is check.overall else 1 + sum(r["level"] != MISSING for r in solid)
            stored, wanted = _STORED_TAIL / allowed, _FALSE_ALARMS / tests
            if row["level"] == WORST:
                stored, wanted = _STORED_TAIL, _FALSE_ALARMS / len(checks)
            if wanted < stored and not row["is_thin_evidence"]:
                degrees = row["degrees"] or fewest
                _widen(check, row, t_critical(wanted, degrees) / t_critical(stored, degrees))


def t_critical(tail: float, degrees: float) -> float:
    from scipy import special  # a single check often needs no SciPy, which is slow to import

    return float(-special.stdtrit(degrees, tail))


def _widen(check: Check, row: Record, growth: float) -> None:
    end = "high" if check.metric["direction"] == "higher" else "low"
    name = f"ci_{end}" if row["level"] == WORST else f"gate_ci_{end}"
    if row[name] is not None:
        row[name] = row["difference"] + growth * (row[name] - row["difference"])
        row[name] = max(-1, min(1, row[name])) if check.metric["is_rate"] else row[name]
    if low := row["ratio_ci_low"]:
        ratio = row["error_ratio"]
        # Where the baseline has no error, its upper bound grows with the square of t.
        row["ratio_ci_low"] = ratio * (low / ratio) ** growth if ratio else low / growth**2
