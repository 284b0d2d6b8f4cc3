"""The section "Are the requirements met?", for an audit that has `[requirements]`.

The verdicts are those of `gaplens check`. Cards publish these sentences, so a level with too few
clusters is counted and never named.
"""

from collections.abc import Iterable

from gaplens.base.errors import counted
from gaplens.base.formatting import listed
from gaplens.base.iterables import grouped
from gaplens.gate.base import CANNOT_TELL, NO_WORSE, WORSE, deciding, full_name
from gaplens.gate.requirements.assessment import described_requirement
from gaplens.gate.requirements.requirement import Judgement, Requirement
from gaplens.gate.requirements.table import figure, worst_levels
from gaplens.gate.table import whole_lines
from gaplens.report.findings.facts import Facts, Finding
from gaplens.report.phrases import few, variant_name
from gaplens.warehouse import Record

_OPENINGS = {NO_WORSE: "Met", WORSE: "Not met", CANNOT_TELL: "Cannot tell"}


def of_variant(facts: Facts, variant: Record) -> list[Finding]:
    """The verdict on one model and prompt, and then a sentence for each requirement."""
    if not (result := facts.judgement(variant)):
        return []
    said = [_verdict(variant_name(variant), result)]
    said += [_of_requirement(facts, checks) for checks in by_requirement(result).values()]
    said += [Finding(f"Not judged: {fact}.", "model_metrics", True) for fact, _ in result.problems]
    return said + [Finding(note, "model_metrics", is_detail=True) for note in result.notes]


def by_requirement(result: Judgement) -> dict[tuple[str, str], list[Requirement]]:
    """The checks of each setting and metric, which differ only in their dimension."""
    return grouped(((check.setting, check.metric["metric"]), check) for check in result.checks)


def _verdict(name: str, result: Judgement) -> Finding:
    where = " in the groups that can be judged" if result.leaves_out_levels else ""
    sentence = {
        NO_WORSE: f"{name} meets the requirements{where}",
        WORSE: f"{name} does not meet the requirements",
        CANNOT_TELL: f"The audit cannot tell whether {name} meets the requirements",
    }[result.verdict]
    if any(check.is_on_estimates for check in result.checks):
        sentence += ", judging by the figures without their intervals"
    return Finding(f"{sentence}.", "estimates", result.verdict == CANNOT_TELL)


def _of_requirement(facts: Facts, checks: list[Requirement]) -> Finding:
    first = deciding(checks)
    describe = _where_met if first.verdict == NO_WORSE else _where_not
    sentence = f"{_OPENINGS[first.verdict]}: {first.subject}{describe(facts, checks)}."
    source = "contrasts" if first.max_ratio else "estimates"
    return Finding(sentence, source, first.verdict == CANNOT_TELL)


def _where_met(_: Facts, checks: list[Requirement]) -> str:
    dimensions = [check.dimension for check in checks if check.levels]
    places = [f"every group by {listed(dimensions)}"] if dimensions else []
    if left_out := sum(len(check.left_out) for check in checks):
        places[0] += f" except {left_out:,} that could not be judged"
    if checks[0].overall:
        places.append("the whole dataset")
    return f", for {', and for '.join(places)}"


def _where_not(facts: Facts, checks: list[Requirement]) -> str:
    """The groups that have the requirement's verdict, and what else keeps it from passing."""
    verdict, entries = deciding(checks).verdict, list(map(described_requirement, checks))
    lines = [*worst_levels(entries), *whole_lines(entries)]
    lines = [(check, row) for check, row in lines if row["gate_verdict"] == verdict]
    by_figure = [(check, row) for check, row in lines if not row["may_hide_failure"]]
    named = [f"{full_name(r)} ({_figure(c, r)})" for c, r in by_figure if not r["is_thin_evidence"]]
    where = f", for {few(named)}" if named else ""
    sentences = []
    if thin := len(by_figure) - len(named):
        sentences.append(
            f"The sample misses it in {counted(thin, 'group')} with too few {facts.noun}s for an "
            "interval"
        )
    if verdict == CANNOT_TELL:
        if lacking := _dimensions(c for c in checks if c.is_all_thin):
            sentences.append(f"No group by {lacking} has enough results to be judged")
        if any(check.is_held_up_by_missing for check in checks):
            sentences.append(f"The {facts.unit}s without a result could hide a failure")
    return ". ".join([where, *sentences])


def _figure(check: Record, row: Record) -> str:
    """The table's cell, without brackets of its own."""
    return figure(check, row).replace(" (", ", interval ").removesuffix(")")


def _dimensions(checks: Iterable[Requirement]) -> str:
    return listed([check.dimension for check in checks], "or")
