"""`Comparison`: the result of `compare`."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from gaplens.gate import advice, paired_table, wording
from gaplens.gate.base import name_of
from gaplens.gate.check import GATE_COLUMNS, Check, Decision, Homes
from gaplens.gate.result import Result, described
from gaplens.warehouse import Record

if TYPE_CHECKING:
    import pandas as pd

_FIGURES = "level label baseline candidate difference ci_low ci_high verdict is_thin_evidence"
_COLUMNS = [*_FIGURES.split(), *GATE_COLUMNS]


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    """The result of `Audit.compare`.

    If there are several checks, `metric`, `dimension`, `topic`, `tolerance`, `max_ratio`, `levels`,
    `overall` and `direction` describe the first of those with the worst verdict.
    """

    verdict: str
    """`"no worse"`, `"worse"` or `"cannot tell"`."""
    reason: str
    baseline: str
    candidate: str
    metric: str
    dimension: str
    tolerance: float | None
    """None where `max_ratio` is given."""
    levels: list[dict[str, Any]]
    """The paired difference in each level. The last is `(worst)`, which decides under that rule."""
    images: dict[str, int] | None
    """Across homes: how many are `shared`, `only_in_baseline` and `only_in_candidate`."""
    notes: list[str]
    rule: str
    max_ratio: float | None
    topic: str | None
    overall: dict[str, Any] | None
    """The paired difference over the whole dataset."""
    revisions: dict[str, str]
    """Of the `baseline` and the `candidate`."""
    headline: str
    """The verdict, both revisions, and each level that surely loses more than is allowed."""
    checks: list[dict[str, Any]]
    """One for each metric, topic and dimension, with its own verdict, reason and levels."""
    direction: str
    """Which way `metric` is better: `"higher"`, `"lower"`, or nearest `"zero"`. With the last,
    the figures are distances from zero."""
    advice: str | None
    """Where it cannot tell: the smallest limit that would pass, and how much data is needed."""
    condition: str | None
    """The condition that the photos were under, or None if they were clean."""

    @property
    def table(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.levels, columns=[*_COLUMNS, "gate_verdict"])

    def _cells(self) -> list[list[str]]:
        return paired_table.cells(self.checks, self.rule)

    def _remarks(self) -> list[str]:
        return paired_table.remarks(self.checks, self.rule)


def comparison_of(
    result: Decision,
    baseline: str,
    candidate: str,
    homes: Homes,
    study_notes: wording.StudyNotes,
    condition: str | None,
) -> Comparison:
    deciding, images = _described(result.deciding), None
    if result.pairing:
        shared, lost, gained, _ = result.pairing
        images = {"shared": shared, "only_in_baseline": lost, "only_in_candidate": gained}
    old, new = (model["revision"] for model in result.models)
    passing_limits = partial(advice.passing_tolerances, result.checks[0])
    own = ("verdict", "metric", "dimension", "topic", "tolerance", "max_ratio", "levels", "overall")
    return Comparison(
        **{name: deciding[name] for name in own},
        reason=wording.reason(result),
        baseline=baseline,
        candidate=candidate,
        images=images,
        notes=wording.notes(result, homes, study_notes),
        rule=result.rule,
        direction=deciding["direction"],
        revisions={"baseline": old, "candidate": new},
        headline=wording.headline(result, baseline, candidate, condition),
        condition=condition,
        checks=list(map(_described, result.checks)),
        advice=advice.to_settle(result.checks, homes[1], passing_limits, result.rule),
    )


def _described(check: Check) -> Record:
    """A check as an entry of `Comparison.checks`."""
    return described(check, _COLUMNS) | {
        "topic": check.topic,
        "tolerance": check.tolerance,
        "sure_losses": [
            {"label": name_of(row), "at_least": check.loss(row)[0]} for row in check.sure_losses
        ],
    }
