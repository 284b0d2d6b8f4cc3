"""Advice after "cannot tell": the smallest limit that would pass, and how much more data would give
a verdict."""

import math
from collections.abc import Callable, Sequence

from gaplens.base.errors import some
from gaplens.base.formatting import listed
from gaplens.gate.base import CANNOT_TELL, AnyCheck, BaseCheck, deciding, full_name
from gaplens.gate.check import Check
from gaplens.gate.choosing import shares_limit
from gaplens.warehouse import Database
from gaplens.warehouse.lookups import summary

_MOST_GROWTH = 1000  # beyond this factor, collecting more data is not suggested


def to_settle(
    checks: Sequence[AnyCheck],
    database: Database,
    passing_limits: Callable[[list[AnyCheck]], str],
    rule: str = "every",
) -> str | None:
    """`passing_limits` words the limits that would pass. It gets the undecided checks, in the order
    of their `passing_limit`."""
    if deciding(checks).verdict != CANNOT_TELL:
        return None
    undecided, sentences = [check for check in checks if check.verdict == CANNOT_TELL], []
    if all(check.passing_limit is not None for check in undecided):
        sentences.append(passing_limits(sorted(undecided, key=lambda c: c.passing_limit or 0)))
    return " ".join(filter(None, [*sentences, _more_data(checks, database, rule)])) or None


def passing_tolerances(first: Check, checks: list[Check]) -> str:
    """The limits of `compare` that would pass. `first` is its first check."""
    # For each flag that the user would have to give, the check that needs the largest limit.
    largest: dict[tuple[bool, str], Check] = {}
    for check in checks:
        own_metric = "" if shares_limit(check.metric, first.metric) else check.metric["metric"]
        largest[bool(check.max_ratio), own_metric] = check
    limits = []
    for (is_ratio, metric), check in largest.items():
        limit = rounded_up(check.passing_limit or 0)
        flag = f"--metric {metric} " if metric else ""
        if is_ratio:
            limits.append(f"a ratio of {limit:g} ({flag}--max-ratio {limit:g})")
        else:
            limits.append(f"a tolerance of {check.size(limit)} ({flag}--tolerance {limit:g})")
    return f"The smallest limit that would pass is {listed(limits)}."


def _more_data(checks: Sequence[BaseCheck], database: Database, rule: str) -> str | None:
    counts = summary(database)
    unit, noun = counts["unit_noun"], counts["cluster_noun"]
    if thin := dict.fromkeys(name for check in checks for name in check.too_small):
        return f"To be judged, {some(thin)} must have at least {counts['min_households']} {noun}s."
    failing, passing = list[tuple[float, str]](), list[tuple[float, str]]()
    for check in checks:
        for row in check.judged if rule == "every" else check.rows[-1:]:
            if check.row_verdict(row) == CANNOT_TELL:
                side = failing if check.sample_loss(row) > check.limit else passing
                side.append((check.growth_needed(row), full_name(row)))
    if not (failing or passing):  # no interval is undecided, so more data would not help
        return None
    # A failure needs only one level to be decided, and a pass needs them all.
    factor, level = (min if failing else max)(failing or passing, key=lambda each: each[0])
    if factor > _MOST_GROWTH:
        return (
            f"More {unit}s are unlikely to settle it for {level}, whose {checks[0].LOSS_NOUN} is "
            "too close to the limit or whose errors are too rare."
        )
    more = math.ceil(rounded_up((factor - 1) * counts["images"], digits=2))
    return (
        f"If the figures stay as they are, about {more:,} more {unit}s like these would settle it: "
        f"{level} needs {rounded_up(factor, 2):g} times as many {noun}s as it has."
    )


def rounded_up(value: float, digits: int = 3) -> float:
    """Rounds toward plus infinity, to so many significant digits."""
    if value == 0:
        return 0.0
    places = digits - 1 - math.floor(math.log10(abs(value)))
    return round(math.ceil(value * 10**places) / 10**places, places)
