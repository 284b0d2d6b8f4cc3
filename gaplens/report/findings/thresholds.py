"""The section "At what threshold?": a model's thresholds, and the gaps in errors at them."""

from gaplens.base.errors import counted
from gaplens.report.findings import who
from gaplens.report.findings.facts import VARIANT, Facts, Finding, at_most
from gaplens.report.phrases import few, variant_name
from gaplens.report.readings import Reading
from gaplens.warehouse import Record


def in_use(facts: Facts, variant: Record) -> list[Finding]:
    """Says which thresholds the model has. It is empty for a model that has no threshold curves."""
    if not any(m["has_curves"] for m in facts.metrics_of(variant)):
        return []
    name, rows = variant_name(variant), facts.rows("thresholds", variant, *VARIANT)
    values = {row["threshold"] for row in rows}
    if len(values) == 1:
        sentence = f"{name} has one threshold for all groups, {values.pop():.3g}."
    elif values:
        sentence = (
            f"{name} has a threshold for each of {counted(len(rows), 'label')}, from "
            f"{min(values):.3g} to {max(values):.3g}, and each serves all groups."
        )
    elif traded_rates(facts, variant):
        sentence = f"Each run of {name} has thresholds of its own, which serve all groups."
    else:
        sentence = f"{name} has no threshold, so only the order of its scores is judged."
    return [Finding(sentence, "thresholds")]


def errors(facts: Facts, lead: Reading) -> list[Finding]:
    """The gaps in this dimension, in the rates of error that depend on the threshold."""
    if not in_use(facts, lead.metric):
        return []
    rates = (r for metric in traded_rates(facts, lead.metric) for r in facts.readings_of(metric))
    said, unclear = [], []
    for each in (each for each in rates if each.dimension == lead.dimension):
        if claims := [*who.claims(facts, each), *who.hints(each)]:
            said.append(claims[0])
        elif each.is_alike:
            said.append(who.no_gap(each))
        else:
            unclear.append(each.metric["label_wording"])
    if unclear:
        whether = f"the {few(unclear, 'or')} differs by {lead.dimension}"
        sentence = f"At that threshold, the data cannot tell whether {whether}."
        said.append(Finding(sentence, "contrasts", is_open=True))
    return at_most(2, said)


def traded_rates(facts: Facts, variant: Record) -> list[Record]:
    """The model's rates that a change of threshold trades against each other."""
    return [
        metric
        for metric in facts.metrics_of(variant)
        if metric["metric"] in facts.task.traded_errors
        or (metric["is_at_threshold"] and not metric["moves_with_prevalence"])
    ]
