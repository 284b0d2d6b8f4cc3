"""The two gates. `compare` asks whether a candidate model serves each group as well as a baseline
does. `check`, in the package `requirements`, asks whether one model meets fixed limits.

Both read their settings with `policy`, and test a `base.BaseCheck` for each metric and dimension.
They share `choosing`, `correction`, `verdict`, `advice`, `table`, `wording` and `result`.
`open_accuracy` keeps a model from passing either on `top1` alone.

`gate`, which is `compare`, takes these steps, each in its own module:

1. `choosing` makes a `Check`, with its limit, for each metric, label and grouping column.
2. If the baseline comes from another audit, `pairing` makes sure that both used the same data.
3. `differences` gives each check the paired differences, with their confidence intervals.
4. `identical` notes where both models gave the same results, so that nothing is uncertain.
5. `correction` widens the intervals for multiple comparisons.
6. `verdict` decides each check. `withheld` finds the images that a model gave no result for.

`comparison` then turns the `Decision` into output, with the columns of `paired_table`.
"""

from typing import TYPE_CHECKING

from gaplens.base.errors import InputError
from gaplens.gate.base import RUN_AGAIN
from gaplens.gate.check import NO_ANSWER, Check, Decision, Homes
from gaplens.gate.choosing import chosen_checks, metrics_of_both
from gaplens.gate.correction import correct_for_all
from gaplens.gate.differences import add_differences
from gaplens.gate.identical import mark_identical
from gaplens.gate.pairing import pair_images
from gaplens.gate.verdict import decide
from gaplens.gate.withheld import withheld
from gaplens.warehouse import records
from gaplens.warehouse.migration import Feature, lacks

if TYPE_CHECKING:
    from gaplens.config import Gate


def gate(homes: Homes, baseline: str, candidate: str, policy: "Gate") -> Decision:
    """Judges the candidate against the baseline. Each is named as MODEL or MODEL/PROMPT."""
    rule, notes = _rule_and_notes(homes, policy)
    try:
        metrics = metrics_of_both(homes, baseline, candidate)
        checks = chosen_checks(homes, metrics, policy)
    except InputError as error:
        if lacks(homes[0], Feature.ALL_GROUPS):
            raise InputError(f"{error}\n{RUN_AGAIN}") from None
        raise
    old, new = (
        records(home, "from models where model = ?", rows[0]["model"])[0]
        for home, rows in zip(homes, metrics, strict=True)
    )
    pairing = None
    if homes[0] is not homes[1]:
        pairing = pair_images(*homes, [check.dimension for check in checks])
    elif metrics[0] == metrics[1]:  # a model is compared with itself
        for check in checks:
            check.is_identical = True
        return Decision(rule, checks, (old, new), None, [])
    add_differences(homes, metrics, checks, rule == "every" or bool(policy.max_ratio))
    if not policy.metric:
        checks = [check for check in checks if not _counts_nothing(check)]
    mark_identical(homes, checks)
    correct_for_all(checks)
    for check in checks:
        decide(check, withheld(homes, check), rule)
    return Decision(rule, checks, (old, new), pairing, notes)


def _rule_and_notes(homes: Homes, policy: "Gate") -> tuple[str, list[str]]:
    """The rule to apply: to judge `every` group, or only the `worst`. The first release stored only
    the worst group's result, so its warehouses allow only that rule, with a note."""
    if not lacks(homes[1], Feature.ALL_GROUPS):
        return policy.rule or "every", []
    if homes[0] is not homes[1]:
        raise InputError(f"Only the baseline can be in a home of format 1.\n{RUN_AGAIN}")
    if policy.rule == "every" or policy.max_ratio or policy.topic:
        raise InputError(
            f"A home of format 1 takes no --rule every, --max-ratio or --topic.\n{RUN_AGAIN}"
        )
    return "worst", [f"Only the worst level was judged, in one metric. {RUN_AGAIN}"]


def _counts_nothing(check: Check) -> bool:
    """Whether the check is on the rate of no answer, and that is zero for both models."""
    whole = check.overall
    is_zero = whole is not None and not (whole["baseline"] or whole["candidate"])
    return check.metric["metric"] == NO_ANSWER and is_zero
