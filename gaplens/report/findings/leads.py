"""Signs of a gap that no contrast tests. The answer lists them as things to check."""

from gaplens.base.formatting import formats
from gaplens.report.findings import who
from gaplens.report.findings.facts import SERIES, SLICE, Facts
from gaplens.report.phrases import with_unit
from gaplens.report.readings import REST, Reading, shortfall
from gaplens.report.results import merit

_BLANK = "(from estimates where level = '(missing)' and not is_thin_evidence)"
_MASKED = "(from held_equal_gaps where kind = 'topic' and verdict = 'appears')"
# Thirty default tolerances are three standard deviations of the metric's values.
FAR = 30


def untested(facts: Facts, reading: Reading) -> list[str]:
    """Clauses for `who.to_check`."""
    return [*_blank_group(facts, reading), *_far_thin_level(reading), *_masked(facts, reading)]


def _blank_group(facts: Facts, reading: Reading) -> list[str]:
    """The images whose group is blank, if their whole interval is worse than the dataset's."""
    metric, show = reading.metric, formats(reading.metric)[0]
    return [
        f"be worse where {reading.dimension} is blank ({show(blank['estimate'])} against "
        f"{show(whole['estimate'])} overall)"
        for blank in facts.rows(_BLANK, reading.disparity, *SLICE)
        for whole in facts.rows(who.OVERALL, metric, *SERIES)
        if max(merit(blank[end], metric) for end in ("ci_low", "ci_high"))
        < min(merit(whole[end], metric) for end in ("ci_low", "ci_high"))
    ]


def _far_thin_level(reading: Reading) -> list[str]:
    """Levels too small for an interval that are far behind. Rates have an exact test instead."""
    metric = reading.metric
    far = [
        row
        for row in reading.contrasts
        if not metric["is_rate"]
        and row["is_thin_evidence"]
        and row["against"] == REST
        and shortfall(row, "difference", metric) > FAR * metric["default_tolerance"] > 0
    ]
    return [f"be worse by {reading.dimension} for {who.possible(far, metric)}"] if far else []


def _masked(facts: Facts, reading: Reading) -> list[str]:
    """A gap that appears when controlling for label, because the group has easier labels."""
    return [
        f"be {with_unit(reading.metric, row['held_gap'])} worse by {reading.dimension} for "
        f"{facts.label(reading.dimension, row['worst_level'])}, controlling for {facts.label_noun}"
        for row in facts.rows(_MASKED, reading.disparity, *SLICE)
    ]
