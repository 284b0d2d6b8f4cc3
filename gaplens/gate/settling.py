"""How much more data would turn the gate's "cannot tell" into a verdict."""

import math
from typing import NamedTuple

from gaplens.gate.check import CANNOT_TELL, Check
from gaplens.gate.correction import t_critical
from gaplens.warehouse import Record


class Growth(NamedTuple):
    factor: float  # by which the data must grow, if the figures stay as they are
    row: Record  # the level that decides it


def growth_to_settle(checks: list[Check], rule: str) -> Growth | None:
    """One level that proves a loss settles the gate, and a pass takes all levels. None where no
    interval is undecided, so that something other than the amount of data is in the way."""
    failing, passing = list[Growth](), list[Growth]()
    for check in checks:
        for row in check.judged if rule == "every" else check.rows[-1:]:
            if check.row_verdict(row) == CANNOT_TELL:
                side = failing if check.sample_loss(row) > check.limit else passing
                side.append(Growth(_factor(check, row), row))
    if failing:
        return min(failing, key=lambda each: each.factor)
    return max(passing, key=lambda each: each.factor, default=None)


def _factor(check: Check, row: Record) -> float:
    seen, limit, (least, most) = check.sample_loss(row), check.limit, check.loss(row)
    end = least if seen > limit else most
    if check.max_ratio:
        if not all(0 < each < math.inf for each in (seen, end)):
            return math.inf
        seen, limit, end = map(math.log, (seen, limit, end))
    room, arm = abs(limit - seen), abs(end - seen)
    if room < 1e-9:
        return math.inf
    if check.max_ratio or seen > limit or row["standard_error"] is None:
        return (arm / room) ** 2
    # The arm is shift + sqrt(noise² + shift²), as in the macro `loss_margin`. The shift falls with
    # the amount of data, and the noise with its square root.
    noise = min(arm, t_critical(0.025, row["degrees"]) * row["standard_error"])
    shift = (arm**2 - noise**2) / (2 * arm)
    return (2 * room * shift + noise**2) / room**2
