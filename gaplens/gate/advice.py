"""Advice after "cannot tell": the smallest limit that would pass, and how much more data would give
a verdict."""

import math

from gaplens.base.errors import some
from gaplens.base.formatting import listed
from gaplens.gate.check import CANNOT_TELL, Check, Decision, full_name
from gaplens.gate.choosing import shares_limit
from gaplens.warehouse import Database, Record
from gaplens.warehouse.lookups import summary

_MOST_GROWTH = 1000  # beyond this factor, collecting more data is not suggested


def to_settle(result: Decision, database: Database) -> str | None:
    if result.deciding.verdict != CANNOT_TELL:
        return None
    undecided = [check for check in result.checks if check.verdict == CANNOT_TELL]
    sentences = [_passing_limits(undecided, result.checks[0]), _more_data(result, database)]
    return " ".join(filter(None, sentences)) or None


def _passing_limits(checks: list[Check], first: Check) -> str | None:
    if any(check.passing_limit is None for check in checks):
        return None
    # For each flag that the user would have to give, the check that needs the largest limit.
    largest: dict[tuple[bool, str], Check] = {}
    for check in sorted(checks, key=lambda each: each.passing_limit or 0):
        own_metric = "" if shares_limit(check.metric, first.metric) else check.metric["metric"]
        largest[bool(check.max_ratio), own_metric] = check
    limits = []
    for (is_ratio, metric), check in largest.items():
        limit = _rounded_up(check.passing_limit or 0)
        flag = f"--metric {metric} " if metric else ""
        if is_ratio:
            limits.append(f"a ratio of {limit:g} ({flag}--max-ratio {limit:g})")
        else:
            limits.append(f"a tolerance of {check.size(limit)} ({flag}--tolerance {limit:g})")
    return f"The smallest limit that would pass is {listed(limits)}."


def _more_data(result: Decision, database: Database) -> str | None:
    counts = summary(database)
    unit, noun = counts["unit_noun"], counts["cluster_noun"]
    losing = (row for check in result.checks for row in check.untested_losses)
    if thin := dict.fromkeys(full_name(row) for row in losing if row["is_thin_evidence"]):
        return f"To be judged, {some(thin)} must have at least {counts['min_households']} {noun}s."
    failing, passing = list[tuple[float, str]](), list[tuple[float, str]]()
    for check in result.checks:
        for row in check.judged if result.rule == "every" else check.rows[-1:]:
            if check.row_verdict(row) == CANNOT_TELL:
                side = failing if check.sample_loss(row) > check.limit else passing
                side.append((_factor(check, row), full_name(row)))
    if not (failing or passing):  # no interval is undecided, so more data would not help
        return None
    # A failure needs only one level to be decided, and a pass needs them all.
    factor, level = (min if failing else max)(failing or passing, key=lambda each: each[0])
    if factor > _MOST_GROWTH:
        return (
            f"More {unit}s are unlikely to settle it for {level}, whose loss is too close to the "
            "limit or whose errors are too rare."
        )
    more = math.ceil(_rounded_up((factor - 1) * counts["images"], digits=2))
    return (
        f"If the figures stay as they are, about {more:,} more {unit}s like these would settle it: "
        f"{level} needs {_rounded_up(factor, 2):g} times as many {noun}s as it has."
    )


def _factor(check: Check, row: Record) -> float:
    """The factor by which a level must grow for its interval to exclude the limit."""
    from gaplens.base.distributions import t_critical  # SciPy is slow to import

    seen, limit, (least, most) = check.sample_loss(row), check.limit, check.loss(row)
    end = least if seen > limit else most
    if check.max_ratio:
        if not all(0 < each < math.inf for each in (seen, end)):
            return math.inf
        seen, limit, end = map(math.log, (seen, limit, end))
    room, margin = abs(limit - seen), abs(end - seen)
    if room < 1e-9:
        return math.inf
    if check.max_ratio or seen > limit or row["standard_error"] is None:
        return (margin / room) ** 2
    # The margin is shift + sqrt(noise² + shift²), as in the macro `loss_margin`. The shift is
    # inversely proportional to the amount of data, and the noise to its square root.
    noise = min(margin, float(t_critical(0.025, row["degrees"])) * row["standard_error"])
    shift = (margin**2 - noise**2) / (2 * margin)
    return (2 * room * shift + noise**2) / room**2


def _rounded_up(value: float, digits: int = 3) -> float:
    """Rounds up to so many significant digits."""
    if value <= 0:
        return 0.0
    places = digits - 1 - math.floor(math.log10(value))
    return round(math.ceil(value * 10**places) / 10**places, places)
