"""Whom a model fails, in three sentences at most. Every gap that is sure is named or counted."""

from gaplens.report.findings import causes, unnamed, who
from gaplens.report.findings.facts import Facts, Said, at_most
from gaplens.report.phrases import few, listed, with_unit
from gaplens.report.readings import Reading
from gaplens.warehouse import Record
from gaplens.warehouse.naming import in_dimension

_MOST_EXPLORATORY = 2


def of_model(facts: Facts, variant: Record) -> list[Said]:
    if not (metrics := facts.metrics_of(variant)):
        return [Said(f"{variant['model']} has no metric that it could fail.", "model_metrics")]
    lead, *others = metrics
    traded = [metric for metric in others if metric["metric"] in facts.task.traded_errors]
    said, unsaid = [], []
    for metric in [lead, *traded]:
        found = facts.readings_of(metric)
        if top := next((each for each in found if who.claims(facts, each)), None):
            said.append(who.claims(facts, top)[0])
            unsaid += [each for each in found if each is not top or len(top.shown("worse")) > 1]
        elif found:
            said.append(_no_gap(facts, found))
    readings = facts.readings_of(lead)
    if not readings:
        said += [*who.overall(facts, lead)[:1], *unnamed.groups(facts, lead)[:1]]
    said += _elsewhere(facts, unsaid, unnamed.in_short(facts, lead) if readings else [])
    said += _exploratory(facts, readings, [each for each in others if each not in traded])
    if readings and readings[0].shown("worse"):
        said += [each for each in causes.of_gap(facts, readings[0]) if not each.is_open][:1]
    return at_most(3, said)


def _no_gap(facts: Facts, readings: list[Reading]) -> Said:
    if len(readings) == 1:
        return who.no_gap(facts, readings[0])
    metric = readings[0].metric
    clauses = _without_verdict(facts, readings)
    return Said(
        f"No group is shown to be worse in {who.subject(metric, '')}: {'; '.join(clauses)}.",
        "contrasts",
        is_open=not all(map(who.is_alike, readings)),
    )


def _without_verdict(facts: Facts, readings: list[Reading]) -> list[str]:
    alike = [each.dimension for each in readings if who.is_alike(each)]
    unclear = [each.dimension for each in readings if not who.is_alike(each)]
    clauses = []
    if alike:
        within = with_unit(readings[0].metric, facts.tolerance)
        clauses.append(f"by {few(alike)}, all that are large enough to judge are within {within}")
    if unclear:
        clauses.append(f"the data cannot tell whether it differs by {few(unclear, 'or')}")
    return clauses


def _elsewhere(facts: Facts, others: list[Reading], found: list[str]) -> list[Said]:
    """The other dimensions, and the groups that nobody named."""
    gaps = [each for each in others if who.claims(facts, each)]
    is_mixed = not all(each.metric["is_lead"] for each in gaps)
    names = [_in_short(each, is_mixed) for each in gaps[:3]]
    names += [f"by {few([each.dimension for each in gaps[3:]])}"] if gaps[3:] else []
    clauses = [f"there are gaps {listed([*names, *found])}"] if names or found else []
    clauses += _without_verdict(
        facts, [each for each in others if each not in gaps and each.metric["is_lead"]]
    )
    if not clauses:
        return []
    source = "contrasts" if others else "slices"
    return [Said(f"Beyond that, {'; '.join(clauses)}.", source, is_open=not (names or found))]


def _in_short(reading: Reading, names_metric: bool) -> str:
    metric = f"in {reading.metric['label_wording']} " * names_metric
    worse = f" (worse for {few(labels)})" if (labels := _worse_labels(reading)) else ""
    return f"{metric}by {reading.dimension}{worse}"


def _exploratory(facts: Facts, lead: list[Reading], metrics: list[Record]) -> list[Said]:
    """A headline on one metric must not hide a gap that only another shows."""
    named = {(each.dimension, label) for each in lead for label in _worse_labels(each)}
    has_gap = {each.dimension for each in lead if each.has_gap}
    gaps = []
    for each in (r for m in metrics if shows_faults(facts, m) for r in facts.readings_of(m)):
        dimension = each.dimension
        wording = in_dimension(each.metric, dimension)["wording"]
        if further := [name for name in _worse_labels(each) if (dimension, name) not in named]:
            gaps.append(f"by {dimension}, {wording} is worse for {few(further)}")
        elif each.has_gap and dimension not in has_gap:
            gaps.append(f"{wording} differs by {dimension}")
    if (more := len(gaps) - _MOST_EXPLORATORY) > 0:
        gaps[_MOST_EXPLORATORY:] = [f"and the report has {more:,} more"]
    sentence = f"Less surely, since many metrics were looked at: {'; '.join(gaps)}."
    return [Said(sentence, "contrasts")] * bool(gaps)


def shows_faults(facts: Facts, metric: Record) -> bool:
    """Whether a gap in it is the model's fault, and worth a place beside the lead metric."""
    is_aside = metric["is_aside"] or metric["metric"] in facts.study.sets_aside(facts.database)
    return metric["is_comparable"] and not (metric["moves_with_prevalence"] or is_aside)


def _worse_labels(reading: Reading) -> list[str]:
    return [row["label"] for rows in reading.shown("worse") for row in rows]
