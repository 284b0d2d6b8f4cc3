"""The gate's intervals, once it is known how many checks there are.

To pass, every check must, which needs no correction. To fail on any one does. The intervals of
`comparisons` allow for one check, so the end that can prove a loss is widened here for all of them.
"""

import math

from gaplens.gate.check import MISSING, WORST, Check
from gaplens.warehouse import Record

_TAIL = 0.025


def correct_for_all(checks: list[Check]) -> None:
    """Bonferroni's correction: the checks share the tail equally, and then each one's levels."""
    for check in checks:
        solid = [row for row in check.rows[:-1] if not row["is_thin_evidence"]]
        named = [row for row in solid if row["level"] != MISSING]
        fewest = min((row["degrees"] or math.inf for row in solid), default=math.inf)
        for row in [*check.rows, *filter(None, [check.overall])]:
            # How many tests the stored interval allows for, and how many it should.
            stored, wanted = 1 + len(named), len(checks) * (1 + len(solid))
            if row["level"] == WORST:
                stored, wanted = 1, len(checks)
            elif row is check.overall:
                stored = 2  # its own dimension has one level
            if wanted > stored and not row["is_thin_evidence"]:
                degrees = row["degrees"] or fewest
                growth = t_critical(_TAIL / wanted, degrees) / t_critical(_TAIL / stored, degrees)
                _widen(check, row, growth)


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
