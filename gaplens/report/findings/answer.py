"""The section "The answer": whom each model fails.

It gives the worst significant ("sure") gap in each dimension, and then the possible gaps that are
worth checking. The order in which the user named the dimensions makes no difference.
"""

from dataclasses import dataclass, field

from gaplens.base.directions import direction_clauses
from gaplens.base.errors import counted
from gaplens.base.formatting import formats, listed
from gaplens.gate.check import NO_ANSWER
from gaplens.report.findings import causes, leads, unnamed, who
from gaplens.report.findings.facts import VARIANT, Facts, Finding
from gaplens.report.phrases import few, span, variant_name, with_unit
from gaplens.report.readings import Reading, is_mirrored
from gaplens.warehouse import Record

_ABSENT = """(
    select model, count(*) as absent from missing_results
    where starts_with(reason, 'the id is missing') group by model
)"""


@dataclass
class Paragraph:
    """Significant gaps that are reported together, as rows of `ranked_gaps`."""

    own: list[Record] = field(default_factory=list)  # the gaps in one dimension, worst first
    overlapping: list[Record] = field(default_factory=list)  # gaps in others that repeat these


def of_model(facts: Facts, variant: Record) -> list[Finding]:
    """The answer for one model and prompt."""
    if not (metrics := facts.metrics_of(variant)):
        return [Finding(f"{variant['model']} has no metric that it could fail.", "model_metrics")]
    lead, gaps, guessing = metrics[0], facts.gaps_of(variant), _guessing(facts, variant)
    sure = [gap for gap in gaps if gap["is_sure"]]
    readings = sorted(facts.readings_of(lead), key=lambda each: each.dimension)
    paragraphs = [_sentences(facts, paragraph) for paragraph in _paragraphs(sure)]
    if sure and not any(each.source == causes.LABEL_MIX for each in paragraphs[0]):
        paragraphs[0] += causes.of_sure_gap(facts, sure[0])[:1]
    said = [each for paragraph in paragraphs for each in paragraph]
    if any(gap["metric"] == NO_ANSWER for gap in sure):
        said += _unscored(facts, variant)
    if guessing:  # that the other groups are alike would be no comfort
        return [*guessing, *said]
    if not readings and not sure:
        said += who.overall(facts, lead)[:1]
    said += unnamed.sure_groups(facts, lead)
    with_gaps = {gap["dimension"] for gap in gaps}
    without_gaps = [each for each in readings if each.dimension not in with_gaps]
    to_check = _to_check(facts, lead, readings, without_gaps)
    said += to_check
    said += [Finding(*each, is_open=True) for each in facts.task.to_check(facts.database, variant)]
    if sure and without_gaps:
        said.append(Finding(f"Beyond that, {_without_verdict(without_gaps)}.", "contrasts", True))
    if readings and not sure:
        said.insert(0, _no_gap(facts, readings, bool(to_check)))
    return said


def _guessing(facts: Facts, variant: Record) -> list[Finding]:
    """Says that the model does no better than chance, if that is so."""
    said = []
    for row in facts.rows("chance_baselines", variant, *VARIANT):
        if row["verdict"] in ("worse", "no better"):
            metric = facts.metric_of(row)
            show = formats(metric)[0]
            sentence = (
                f"{variant_name(row)} does {row['verdict']} than chance: its {metric['wording']} "
                f"is {show(row['estimate'])} ({span(row, show)}), and a blind guess gets "
                f"{show(row['chance'])}. Check that it is the right model, and that its labels or "
                "scores are not reversed or numbered differently from the catalog's."
            )
            said.append(Finding(sentence, "chance_baselines"))
    return said


def _unscored(facts: Facts, variant: Record) -> list[Finding]:
    """A file of results may cover only a part of the catalog on purpose, such as a test split."""
    return [
        Finding(
            f"The results of {row['model']} lack {row['absent']:,} of the "
            f"{counted(facts.counts['images'], facts.unit)}, which count as no answer. If those "
            "were never meant to be scored, that gap is no fault of the model: leave them out of "
            "the audit.",
            "missing_results",
        )
        for row in facts.rows(_ABSENT, variant, "model")
    ]


def directions(metrics: list[Record]) -> list[Finding]:
    """Says which way is better in the user's own metrics, since their names may not tell."""
    clauses = direction_clauses(metric for metric in metrics if not metric["is_built_in"])
    return [Finding(f"In {'; in '.join(clauses.values())}.", "model_metrics")] if clauses else []


def lead_reason(facts: Facts) -> list[Finding]:
    """Says why the lead metric leads, in a task that chooses it by the results."""
    table = facts.task.lead_table
    return [Finding(row["reason"], table) for row in facts.rows(table, {})] if table else []


def _paragraphs(gaps: list[Record]) -> list[Paragraph]:
    """A paragraph for each dimension. A gap that repeats an earlier one joins its paragraph."""
    by_dimension: dict[str, Paragraph] = {}
    by_position: dict[int, Paragraph] = {}
    for gap in gaps:
        paragraph = by_position.get(gap["repeats"])
        if paragraph and paragraph.own[0]["dimension"] != gap["dimension"]:
            paragraph.overlapping.append(gap)
        else:
            paragraph = by_dimension.setdefault(gap["dimension"], Paragraph())
            paragraph.own.append(gap)
        by_position[gap["position"]] = paragraph
    return list(by_dimension.values())


def _sentences(facts: Facts, paragraph: Paragraph) -> list[Finding]:
    first, *others = _grouped(paragraph.own, "metric", "against")
    mix = causes.label_mix(facts, first[0])
    restated = causes.restated(facts, first[0])
    said = [who.claim(facts, first), *restated, *mix]
    if overlapping := _grouped(paragraph.overlapping, "dimension"):
        names = [_overlapping(facts, rows, first[0]["metric"]) for rows in overlapping]
        said.append(Finding(f"This overlaps with the gap {', and '.join(names)}.", "ranked_gaps"))
    mirrored = [rows for rows in others if all(is_mirrored(r, facts.metric_of(r)) for r in rows)]
    if worse := [rows for rows in others if rows not in mirrored]:
        said.append(Finding(f"It is also worse {_in_other_metrics(facts, worse)}.", "contrasts"))
        if not restated:
            said += [each for rows in worse for each in causes.restated(facts, rows[0])][:1]
    said += [who.claim(facts, rows) for rows in mirrored]
    if mix:
        return said
    # Causes are analysed in only one metric, which may be that of a later gap.
    mixes = (causes.label_mix(facts, gap, names_metric=True) for gap in paragraph.own[1:])
    return [*said, *next(filter(None, mixes), [])]


def _in_other_metrics(facts: Facts, by_metric: list[list[Record]]) -> str:
    metrics: dict[str, list[str]] = {}
    for rows in by_metric:
        metrics.setdefault(few(_labels(rows)), []).append(facts.metric_of(rows[0])["label_wording"])
    return ", and ".join(f"for {whom} in {listed(names)}" for whom, names in metrics.items())


def _overlapping(facts: Facts, rows: list[Record], main_metric: str) -> str:
    top, metric = rows[0], facts.metric_of(rows[0])
    wording = f" in {metric['label_wording']}" if top["metric"] != main_metric else ""
    names = [f"{top['label']} ({who.figures(top, metric)}{wording})", *_labels(rows)[1:]]
    return f"by {top['dimension']} for {few(names)}"


def _to_check(
    facts: Facts, lead: Record, readings: list[Reading], without_gaps: list[Reading]
) -> list[Finding]:
    """One sentence on all the signs of a gap that are not significant for the whole audit."""
    possible = [gap for gap in facts.gaps_of(lead) if not gap["is_sure"] and gap["repeats"] is None]
    clauses = [
        f"be worse by {rows[0]['dimension']} for {who.possible(rows, lead)}"
        for rows in _grouped(possible, "dimension")
    ]
    clauses += [f"{who.trend(r)}, by {r.dimension}" for r in without_gaps if r.has_trend]
    clauses += [clause for each in readings for clause in leads.untested(facts, each)]
    clauses += unnamed.possible_groups(facts, lead)
    return [who.to_check(who.subject(lead, ""), clauses, "ranked_gaps")] if clauses else []


def _no_gap(facts: Facts, readings: list[Reading], has_hints: bool) -> Finding:
    """The opening sentence for a model that has no significant gap."""
    lead = readings[0].metric
    judged = [m for m in facts.metrics_of(lead)[1:] if m["is_judged"] and facts.readings_of(m)]
    if len(readings) == 1 and not (has_hints or judged):
        return who.no_gap(readings[0])
    metrics = listed([who.subject(lead, ""), *(m["label_wording"] for m in judged)], "or")
    joint = f". In {lead['label_wording']}," if judged else ":"
    sentence = f"No group is shown to be worse in {metrics}{joint} {_without_verdict(readings)}."
    is_open = bool(judged) or not all(each.is_alike for each in readings)
    return Finding(sentence, "contrasts", is_open)


def _without_verdict(readings: list[Reading]) -> str:
    """Says in which dimensions the levels are alike, and in which the data cannot tell."""
    metric = readings[0].metric
    alike = [each.dimension for each in readings if each.is_alike]
    unclear = [each.dimension for each in readings if not each.is_alike]
    clauses = []
    if alike:
        within = with_unit(metric, metric["tolerance"])
        clauses.append(f"by {few(alike)}, all that are large enough to judge are within {within}")
    if unclear:
        clauses.append(f"the data cannot tell whether it differs by {few(unclear, 'or')}")
    return "; ".join(clauses)


def _grouped(rows: list[Record], *keys: str) -> list[list[Record]]:
    groups: dict[tuple, list[Record]] = {}
    for row in rows:
        groups.setdefault(tuple(row[key] for key in keys), []).append(row)
    return list(groups.values())


def _labels(rows: list[Record]) -> list[str]:
    return list(dict.fromkeys(row["label"] for row in rows))
