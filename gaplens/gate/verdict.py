"""Decides each check from its intervals: "no worse", "worse" or "cannot tell".

`check` always applies the rule `every`. Only `compare` has the rule `worst`.
"""

import math

from gaplens.base.errors import some
from gaplens.gate.base import (
    CANNOT_TELL,
    MISSING,
    NO_WORSE,
    WHOLE_DATASET,
    WORSE,
    BaseCheck,
    is_whole,
)
from gaplens.gate.withheld import Withheld
from gaplens.warehouse import Record

# A metric that is not a rate has no worst value, so a missing result could hide any loss. Missing
# results are ignored up to this share of a level's images.
_FEW = 0.02


def decide(check: BaseCheck, absent: Withheld, rule: str = "every") -> None:
    """Sets the check's verdict, its reason, and the smallest limit that would let it pass."""
    if not check.rows:
        check.verdict, check.reason = CANNOT_TELL, "too few results remain for any level."
        return
    thin = [row["label"] for row in check.thin]
    check.left_out = [*thin, *absent.levels]
    check.verdict, check.reason = _judge(check, rule, absent)
    named = {row["label"] for row in check.untested_losses}
    if not check.is_identical:
        if unnamed := [label for label in thin if label not in named]:
            check.reason += f" Left out as thin evidence: {some(unnamed)}."
        if absent.levels:
            check.reason += f" Left out for lack of a figure: {some(absent.levels)}."
    if absent.blanks:
        check.reason += f" The candidate has no value for {absent.blanks:,} of the images."


def _judge(check: BaseCheck, rule: str, absent: Withheld) -> tuple[str, str]:
    """The verdict and the start of its reason."""
    # A significant loss in one level fails the check, whatever is unknown about the others.
    if rule == "every" and (failing := check.sure_losses):
        return WORSE, f"{check.failure} for {some(map(check.name, failing))}."
    if absent.lost:
        return CANNOT_TELL, f"too few results remain for {some(absent.lost)}."
    if not check.is_identical and _lacks_evidence(check, rule):
        return CANNOT_TELL, f"too little evidence for an interval in {check.dimension}."
    worst = check.rows[-1]
    if rule == "worst" and check.row_verdict(worst) == WORSE:
        return WORSE, f"{check.failure} for {_everyone(check, rule)}."
    # Pairs of a level and the row whose interval decides for it.
    judged = [(row, row) for row in check.judged]
    if rule == "worst":
        testable = [row for row in check.rows[:-1] if not row["is_thin_evidence"]]
        judged = [(row, worst) for row in testable if row["level"] != MISSING]
    undecided = _over_limit(check, [(by, check.loss(by)[1]) for _, by in judged])
    unproven = _sample_losses(check, rule)
    at_most = [(row, with_missing(check, row, by, absent)) for row, by in judged]
    needed = max((loss for _, loss in [*at_most, *unproven]), default=-math.inf)
    if needed <= check.limit:
        if check.is_identical:
            return NO_WORSE, "the two have the same results."
        return NO_WORSE, f"{check.success} for {_everyone(check, rule)}."
    check.passing_limit = needed if math.isfinite(needed) else None
    check.untested_losses = _over_limit(check, unproven)
    if check.untested_losses:
        whom = some(map(check.name, check.untested_losses))
        why = "too few clusters for an interval" if rule == "every" else "no test under this rule"
        return CANNOT_TELL, f"the sample shows {check.too_much} for {whom}, with {why}."
    if undecided:
        whom = some(map(check.name, undecided)) if rule == "every" else _everyone(check, rule)
        return CANNOT_TELL, f"the interval neither shows nor rules out {check.too_much} for {whom}."
    hiding = [row for row in _over_limit(check, at_most) if absent.share(row)]
    if not hiding:  # a level's ratio to the rest also depends on the rest's results
        return CANNOT_TELL, f"the other levels' missing results could hide {check.too_much}."
    whom = some(f"{check.name(row)} ({absent.share(row):.0%})" for row in hiding)
    return CANNOT_TELL, f"the images without a result in {whom} could hide {check.too_much}."


def _lacks_evidence(check: BaseCheck, rule: str) -> bool:
    """Whether too many of the levels are too small for an interval."""
    if rule == "every":
        return not check.judged or (check.is_all_thin and check.needs_a_level)
    # A small category is left out. A small bin is not: it may be the worst, and the user can choose
    # other cuts.
    has_thin_bin = check.grouping["is_binned"] and set(check.left_out) - {MISSING}
    return bool(check.rows[-1]["is_thin_evidence"] or has_thin_bin)


def _everyone(check: BaseCheck, rule: str) -> str:
    """The groups that the rule judges, in words."""
    if rule == "worst":
        return f"the worst level of {check.dimension}"
    if is_whole(check.grouping):
        return WHOLE_DATASET
    whole = f", and for {WHOLE_DATASET}" if check.overall else ""
    if check.left_out:
        return f"the levels of {check.dimension} that can be judged{whole}"
    return f"every level of {check.dimension}{whole}"


def _sample_losses(check: BaseCheck, rule: str) -> list[tuple[Record, float]]:
    """The observed loss of each level that the rule does not test with an interval. Under `worst`,
    a level's loss counts only as far as it falls below the baseline's worst level."""
    if rule == "every":
        return [(row, check.sample_loss(row)) for row in check.thin]
    if check.is_identical:
        return []
    floor = {"baseline": check.rows[-1]["baseline"]}
    return [
        (row, min(check.sample_loss(row), check.sample_loss(row | floor)))
        for row in check.levels
        if row["is_thin_evidence"] or row["level"] == MISSING
    ]


def _over_limit(check: BaseCheck, losses: list[tuple[Record, float]]) -> list[Record]:
    """The rows whose loss is over the limit, starting with the largest."""
    ordered = sorted(losses, key=lambda each: -round(each[1], 9))
    return [row for row, loss in ordered if loss > check.limit]


def with_missing(check: BaseCheck, row: Record, judged_by: Record, absent: Withheld) -> float:
    """The upper bound of a level's loss, if the model failed wherever it gave no result."""
    share = absent.share(row)
    if not check.metric["is_rate"]:
        return check.loss(judged_by)[1] if share <= _FEW else math.inf
    return math.inf if share == 1 else check.most_with_missing(judged_by, share)
