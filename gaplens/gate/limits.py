"""How much a check allows the candidate to lose: a tolerance, or a ratio of errors."""

from typing import TYPE_CHECKING

from gaplens.base.errors import InputError
from gaplens.gate.check import NO_ANSWER
from gaplens.tasks.recorded import task_of
from gaplens.warehouse import Database, Record
from gaplens.warehouse.lookups import setting

if TYPE_CHECKING:
    from gaplens.config import Gate

_DEFAULT_TOLERANCE = 0.02  # used if neither warehouse records a default for the metric


def shares_limit(metric: Record, first: Record) -> bool:
    """Whether a limit that is given for the first metric also applies to this one. All rates are
    on one scale, but any other metric has its own units."""
    return metric["metric"] == first["metric"] or (metric["is_rate"] and first["is_rate"])


def limits(
    database: Database, before: Record, metric: Record, first: Record, policy: "Gate"
) -> tuple[float | None, float | None]:
    """The tolerance and the maximum ratio for a metric. Exactly one of the two is None.

    `before` and `metric` are the baseline's and the candidate's rows of `model_metrics`, and
    `first` is the candidate's row for the first metric that is checked.
    """
    takes_given_limit = bool(policy.metric) or shares_limit(metric, first)
    is_rate = before["is_rate"] and metric["is_rate"]
    if takes_given_limit and policy.max_ratio and not is_rate:
        raise InputError(
            f"--max-ratio is for rates, and {metric['wording']} is none. Give a --tolerance."
        )
    # The baseline often has no missing results at all, and then a ratio has no upper bound.
    takes_ratio = is_rate and (metric["metric"] != NO_ANSWER or bool(policy.metric))
    if takes_ratio and policy.tolerance is None:
        saved = setting(database, "analysis.max_ratio") or task_of(database).max_ratio
        if max_ratio := policy.max_ratio or saved:
            return None, max_ratio
    given = policy.tolerance
    if given is None:
        given = setting(database, "analysis.tolerance")
    if given is None or not takes_given_limit:
        # The baseline's spread sets the default, or a noisier candidate would be allowed more.
        default = before["default_tolerance"] or metric["default_tolerance"]
        return _DEFAULT_TOLERANCE if default is None else default, None
    if metric["is_rate"] and given > 1:
        raise InputError(
            f"--tolerance is a loss in {metric['wording']}, from 0 to 1, such as 0.02."
        )
    return given, None
