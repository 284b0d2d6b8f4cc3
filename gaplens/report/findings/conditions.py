"""The section "Under changed photos?": whose results fall most when the same photos are changed."""

import math
import re
from operator import itemgetter

from gaplens.base.formatting import formats, sizes
from gaplens.base.iterables import grouped
from gaplens.gate.base import full_name, is_whole
from gaplens.report.findings.facts import VARIANT, Facts, Finding
from gaplens.report.findings.leads import FAR
from gaplens.report.phrases import few, span, unit_suffix, variant_name, with_unit
from gaplens.warehouse import Record

SOURCE = "condition_effects"
EFFECTS = """(
    select effects.*, sweep, description from condition_effects as effects
    inner join conditions using (condition) inner join levels using (dimension, level)
    order by conditions.position, metric, dimension != 'overall', dimension, levels.position
)"""
_MOST_IN_ANSWER = 2


def of_variant(facts: Facts, variant: Record) -> list[Finding]:
    """A paragraph for each entry of [conditions], starting with those that harm a group most."""
    if not facts.rows("conditions", {}):
        return []
    if not (sweeps := _sweeps(facts, variant)):
        sentence = f"{variant_name(variant)} has no results under any condition."
        return [Finding(sentence, "conditions", is_open=True)]
    said = []
    for rows in sweeps:
        harmed, small = _harmed(facts, rows), _small_groups(facts, rows)
        said += _unequal(facts, harmed) if harmed else _not_unequal(facts, rows)
        said += small
    return said


def added_to(answer: list[Finding], facts: Facts, variant: Record) -> list[Finding]:
    """The answer for the clean photos, and then what the conditions do."""
    if not (facts.rows("conditions", {}) and (sweeps := _sweeps(facts, variant))):
        return answer
    first, *rest = answer
    opening = re.sub(r"^(By|No|The) ", lambda word: word[0].lower(), first.sentence)
    first = first._replace(sentence=f"On the clean photos, {opening}")
    small = _small_groups(facts, facts.rows(EFFECTS, variant, *VARIANT))
    return [first, *rest, *_in_brief(facts, variant, sweeps), *small]


def _in_brief(facts: Facts, variant: Record, sweeps: list[list[Record]]) -> list[Finding]:
    """The clearest unequal effects. If there is none, one sentence says so."""
    unequal = [worse[0] for rows in sweeps if (worse := _harmed(facts, rows))]
    if not unequal:
        names = few([rows[0]["sweep"] for rows in sweeps], "or")
        sentence = f"No group is shown to suffer more than the rest under {names}."
        largest = _largest_change(facts, facts.rows(EFFECTS, variant, *VARIANT))
        return [*largest, Finding(sentence, SOURCE, is_open=True)]
    said = [_both_figures(facts, row) for row in unequal[:_MOST_IN_ANSWER]]
    if more := [f"{full_name(r)} under {r['condition']}" for r in unequal[_MOST_IN_ANSWER:]]:
        said.append(Finding(f"The harm is also greater for {few(more)}.", SOURCE))
    return said


def _sweeps(facts: Facts, variant: Record) -> list[list[Record]]:
    """The rows of each entry of [conditions], with the clearest unequal harm first."""
    rows = facts.rows(EFFECTS, variant, *VARIANT)
    by_sweep, worse = grouped((row["sweep"], row) for row in rows), _harmed(facts, rows)
    return [by_sweep[name] for name in dict.fromkeys([*(r["sweep"] for r in worse), *by_sweep])]


def _judged(facts: Facts, rows: list[Record], verdict: str) -> list[Record]:
    """The rows with this verdict. Those of the lead metric come first, and then those whose
    interval is furthest from zero."""

    def order(row: Record) -> tuple[float, float]:
        least = min(abs(row["difference_low"]), abs(row["difference_high"]))
        return metric_of(facts, row)["position"], -round(least, 9)

    return sorted((row for row in rows if row["verdict"] == verdict), key=order)


def _harmed(facts: Facts, rows: list[Record]) -> list[Record]:
    """The rows whose change is worse than the rest's, and is a loss. That leaves out a group which
    merely gains less: its own loss must be significant, or be half of the difference."""

    def is_loss(row: Record) -> bool:
        least = min(_loss(facts, row, end) for end in ("ci_low", "ci_high"))
        return least > 0 or _loss(facts, row, "change") >= abs(row["difference"]) / 2

    return list(filter(is_loss, _judged(facts, rows, "worse")))


def _loss(facts: Facts, row: Record, column: str) -> float:
    return float(-row[column] if metric_of(facts, row)["direction"] == "higher" else row[column])


def _small_groups(facts: Facts, rows: list[Record]) -> list[Finding]:
    """Names the levels that are too small to test, but lose far more than the whole dataset. They
    get no figure, because one could describe a single person."""
    series = itemgetter("condition", "metric")
    whole = {series(row): row for row in rows if is_whole(row)}

    def is_far(row: Record) -> bool:
        metric, overall = metric_of(facts, row), whole.get(series(row), row)
        excess = _loss(facts, row, "change") - max(0, _loss(facts, overall, "change"))
        if metric["is_rate"]:  # one person's errors are no sign
            return bool(excess >= 0.5 and excess * row["clusters"] >= 2)
        return bool(excess > FAR * metric["default_tolerance"] > 0)

    far = [row for row in rows if row["is_thin_evidence"] and is_far(row)]
    if not far:
        return []
    sentence = (
        f"To check: under {few([*dict.fromkeys(row['condition'] for row in far)])}, the results "
        f"fall far more for {few([*dict.fromkeys(map(full_name, far))])} than overall, but there "
        f"are too few {facts.noun}s to test that."
    )
    return [Finding(sentence, SOURCE, is_open=True)]


def _unequal(facts: Facts, worse: list[Record]) -> list[Finding]:
    top, metric = worse[0], metric_of(facts, worse[0])
    size = sizes(metric)
    low, high = sorted(abs(top[f"difference_{end}"]) for end in ("low", "high"))
    sentence = (
        f"The change for {full_name(top)} is {with_unit(metric, abs(top['difference']))} worse "
        f"than the rest's (95% interval {size(low)} to {size(high)}, after correcting "
        "for all conditions and groups)."
    )
    said = [_both_figures(facts, top), Finding(sentence, SOURCE)]
    _, *others = (rows[0] for rows in grouped((full_name(row), row) for row in worse).values())
    names = [
        full_name(row)
        + ("" if row["condition"] == top["condition"] else f" under {row['condition']}")
        + ("" if row["metric"] == top["metric"] else f" in {_wording(facts, row)}")
        for row in others
    ]
    if names:
        said.append(Finding(f"The harm is also greater for {few(names)}.", SOURCE))
    return said


def _both_figures(facts: Facts, row: Record) -> Finding:
    """Both figures are given, because a group that starts near chance has little to lose."""
    show = formats(metric_of(facts, row))[0]
    sentence = (
        f"{_under(row)}, {variant_name(row)}'s {_wording(facts, row)} goes from "
        f"{show(row['clean'])} to {show(row['estimate'])} for {full_name(row)}, but from "
        f"{show(row['other_clean'])} to {show(row['other_estimate'])} for the rest."
    )
    return Finding(sentence, SOURCE)


def _not_unequal(facts: Facts, rows: list[Record]) -> list[Finding]:
    """For a sweep that is not shown to harm any group more than the rest."""
    said, verdicts = _largest_change(facts, rows), {row["verdict"] for row in rows} - {None}
    if spared := _judged(facts, rows, "better"):
        groups = few([*dict.fromkeys(map(full_name, spared))])
        sentence = f"The change is better for {groups} than for the rest."
        return [*said, Finding(sentence, SOURCE)]
    if behind := _judged(facts, rows, "worse"):
        groups = few([*dict.fromkeys(map(full_name, behind))])
        return [*said, Finding(f"The gain is smaller for {groups} than for the rest.", SOURCE)]
    under = f"Under {rows[0]['sweep']}"
    if verdicts == {"alike"}:
        sentence = f"{under}, each group's change is within the tolerance of the rest's."
        return [*said, Finding(sentence, SOURCE)]
    sentence = f"{under}, the data cannot tell whether any group suffers more than the rest."
    return [*said, Finding(sentence, SOURCE, is_open=True)] if verdicts else said


def _largest_change(facts: Facts, rows: list[Record]) -> list[Finding]:
    """The largest of these changes over the whole dataset, in the first metric that has one."""
    whole = [row for row in rows if is_whole(row)]
    whole.sort(key=lambda row: (metric_of(facts, row)["position"], -round(abs(row["change"]), 9)))
    said = []
    for row in whole[:1]:
        metric = metric_of(facts, row)
        show, change = formats(metric)
        sentence = (
            f"{_under(row)}, {variant_name(row)}'s {_wording(facts, row)} goes from "
            f"{show(row['clean'])} to {show(row['estimate'])} overall, a change of "
            f"{change(row['change'])}{unit_suffix(metric)} ({span(row, change)})."
        )
        said.append(Finding(sentence, SOURCE))
    return said


def metric_of(facts: Facts, row: Record) -> Record:
    """A model that has a result for every clean photo has `no_answer` only under a condition."""
    own = (metric for metric in facts.metrics_of(row) if metric["metric"] == row["metric"])
    if metric := next(own, None):
        return metric
    [seed] = facts.rows("metrics", row, "metric")
    return seed | {"is_percent": True, "is_lead": False, "position": math.inf}


def _wording(facts: Facts, row: Record) -> str:
    return str(metric_of(facts, row)["wording"])


def _under(row: Record) -> str:
    return f"Under the condition {row['condition']} ({row['description']})"
