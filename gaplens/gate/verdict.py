"""Decides each check from its paired differences: "no worse", "worse" or "cannot tell"."""

import math

from gaplens.base.errors import some
from gaplens.gate.check import (
    CANNOT_TELL,
    MISSING,
    NO_WORSE,
    OVERALL,
    WHOLE_DATASET,
    WORSE,
    Check,
    Homes,
    name_of,
)
from gaplens.gate.withheld import Withheld, withheld
from gaplens.warehouse import Record

# A metric that is not a rate has no worst value, so a missing result could hide any loss. Missing
# results are ignored up to this share of a level's images.
_FEW = 0.02


def decide(homes: Homes, check: Check, rule: str) -> None:
    """Sets the check's verdict, its reason, and the smallest limit that would let it pass."""
    if not check.rows:
        check.verdict, check.reason = CANNOT_TELL, "too few results remain for any level."
        return
    absent = withheld(homes, check)
    thin = [row["label"] for row in check.levels if row["is_thin_evidence"]]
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


def _judge(check: Check, rule: str, absent: Withheld) -> tuple[str, str]:
    """The verdict and the start of its reason."""
    # A significant loss in one level fails the check, whatever is unknown about the others.
    if rule == "every" and (failing := check.sure_losses):
        whom = some(map(name_of, failing))
        return WORSE, f"the whole interval shows {check.too_much} for {whom}."
    if absent.lost:
        return CANNOT_TELL, f"too few results remain for {some(absent.lost)}."
    if not check.is_identical and _lacks_evidence(check, rule):
        return CANNOT_TELL, f"too little evidence for an interval in {check.dimension}."
    worst = check.rows[-1]
    if rule == "worst" and check.row_verdict(worst) == WORSE:
        return WORSE, f"the whole interval shows {check.too_much} for {_everyone(check, rule)}."
    # Pairs of a level and the row whose interval decides for it.
    judged = [(row, row) for row in check.judged]
    if rule == "worst":
        testable = [row for row in check.rows[:-1] if not row["is_thin_evidence"]]
        judged = [(row, worst) for row in testable if row["level"] != MISSING]
    undecided = _over_limit(check, [(by, check.loss(by)[1]) for _, by in judged])
    unproven = _sample_losses(check, rule)
    at_most = [(row, _with_missing(check, row, by, absent)) for row, by in judged]
    if (needed := max((loss for _, loss in [*at_most, *unproven]), default=0)) <= check.limit:
        if check.is_identical:
            return NO_WORSE, "the two have the same results."
        return NO_WORSE, f"the interval rules out {check.too_much} for {_everyone(check, rule)}."
    check.passing_limit = needed if math.isfinite(needed) else None
    check.untested_losses = _over_limit(check, unproven)
    if check.untested_losses:
        whom = some(map(name_of, check.untested_losses))
        why = "too few clusters for an interval" if rule == "every" else "no test under this rule"
        return CANNOT_TELL, f"the sample shows {check.too_much} for {whom}, with {why}."
    if undecided:
        whom = some(map(name_of, undecided)) if rule == "every" else _everyone(check, rule)
        return CANNOT_TELL, f"the interval neither shows nor rules out {check.too_much} for {whom}."
    whom = some(f"{name_of(row)} ({absent.share(row):.0%})" for row in _over_limit(check, at_most))
    return CANNOT_TELL, f"the images without a result in {whom} could hide {check.too_much}."


def _lacks_evidence(check: Check, rule: str) -> bool:
    """Whether too many of the levels are too small for an interval."""
    is_all_thin = all(row["is_thin_evidence"] for row in check.rows[:-1])
    if rule == "every":
        return not check.judged or (is_all_thin and check.is_named)
    # A small category is left out. A small bin is not: it may be the worst, and the user can choose
    # other cuts.
    has_thin_bin = check.grouping["is_binned"] and set(check.left_out) - {MISSING}
    return bool(check.rows[-1]["is_thin_evidence"] or has_thin_bin)


def _everyone(check: Check, rule: str) -> str:
    """The groups that the rule judges, in words."""
    if rule == "worst":
        return f"the worst level of {check.dimension}"
    if check.dimension == OVERALL:
        return WHOLE_DATASET
    if check.left_out:
        return f"the levels of {check.dimension} that can be judged, and for {WHOLE_DATASET}"
    return f"every level of {check.dimension}, and for {WHOLE_DATASET}"


def _sample_losses(check: Check, rule: str) -> list[tuple[Record, float]]:
    """The observed loss of each level that the rule does not test with an interval. Under `worst`,
    a level's loss counts only as far as it falls below the baseline's worst level."""
    if rule == "every":
        return [(row, check.sample_loss(row)) for row in check.levels if row["is_thin_evidence"]]
    if check.is_identical:
        return []
    floor = {"baseline": check.rows[-1]["baseline"]}
    return [
        (row, min(check.sample_loss(row), check.sample_loss(row | floor)))
        for row in check.levels
        if row["is_thin_evidence"] or row["level"] == MISSING
    ]


def _over_limit(check: Check, losses: list[tuple[Record, float]]) -> list[Record]:
    """The rows whose loss is over the limit, starting with the largest."""
    ordered = sorted(losses, key=lambda each: -round(each[1], 9))
    return [row for row, loss in ordered if loss > check.limit]


def _with_missing(check: Check, row: Record, judged_by: Record, absent: Withheld) -> float:
    """The upper bound of a level's loss, if the candidate failed wherever it gave no result."""
    most, share = check.loss(judged_by)[1], absent.share(row)
    if not share or (share <= _FEW and not check.metric["is_rate"]):
        return most
    if share == 1 or not check.metric["is_rate"]:
        return math.inf
    # Leaving out a share s of a level can improve its rate by up to s / (1 - s).
    hidden, baseline = share / (1 - share), judged_by["baseline"]
    if not check.max_ratio:
        return min(1, most + hidden)
    errors = 1 - baseline if check.metric["direction"] == "higher" else baseline
    return most + hidden / errors if errors > 0 else math.inf
