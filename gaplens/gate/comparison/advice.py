"""What to do about "cannot tell": allow more, or collect more."""

from math import ceil, floor, log10

from gaplens.base.errors import some
from gaplens.base.formatting import listed
from gaplens.gate import Decision
from gaplens.gate.check import CANNOT_TELL, Check, full_name
from gaplens.gate.settling import growth_to_settle
from gaplens.report.results import summary
from gaplens.warehouse import Database

_MOST_GROWTH = 1000


def to_settle(result: Decision, database: Database) -> str | None:
    if result.deciding.verdict != CANNOT_TELL:
        return None
    undecided = [check for check in result.checks if check.verdict == CANNOT_TELL]
    sentences = [_passing_limits(undecided, result.checks[0]), _more_data(result, database)]
    return " ".join(filter(None, sentences)) or None


def _passing_limits(checks: list[Check], first: Check) -> str | None:
    if any(check.passing_limit is None for check in checks):
        return None
    # The metrics that one flag serves, each under the check that needs the largest limit.
    largest: dict[tuple[bool, str], Check] = {}
    for check in sorted(checks, key=lambda each: each.passing_limit or 0):
        are_rates = check.metric["is_rate"] and first.metric["is_rate"]
        is_served = are_rates or check.metric["metric"] == first.metric["metric"]
        largest[bool(check.max_ratio), "" if is_served else check.metric["metric"]] = check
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
    unit, noun = counts["unit_noun"], counts.get("cluster_noun", "cluster")
    losing = (row for check in result.checks for row in check.untested_losses)
    if thin := dict.fromkeys(full_name(row) for row in losing if row["is_thin_evidence"]):
        return f"To be judged, {some(thin)} must have at least {counts['min_households']} {noun}s."
    if growth := growth_to_settle(result.checks, result.rule):
        if growth.factor > _MOST_GROWTH:
            return (
                f"More {unit}s are unlikely to settle it for {full_name(growth.row)}, whose loss "
                "is too close to the limit or whose errors are too rare."
            )
        more = _rounded_up((growth.factor - 1) * counts["images"], digits=2)
        return (
            f"If the figures stay as they are, about {ceil(more):,} more {unit}s like these would "
            f"settle it: {full_name(growth.row)} needs {_rounded_up(growth.factor, 2):g} times as "
            f"many {noun}s as it has."
        )
    return None


def _rounded_up(value: float, digits: int = 3) -> float:
    """To so many significant digits."""
    if value <= 0:
        return 0.0
    places = digits - 1 - floor(log10(value))
    return round(ceil(value * 10**places) / 10**places, places)
