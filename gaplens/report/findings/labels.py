"""The section "On what?": a model's hardest labels, and the labels on which it has a gap."""

from gaplens.base.errors import counted, plural
from gaplens.base.formatting import formats
from gaplens.report.findings.facts import SERIES, SLICE, Facts, Finding
from gaplens.report.findings.who import figures
from gaplens.report.phrases import few, quoted, variant_name
from gaplens.report.readings import Reading, shortfall
from gaplens.report.results import merit
from gaplens.warehouse import Record

_OVERALL = """(
    select model, prompt, metric, topic, estimate from topic_estimates
    where dimension = 'overall' and not is_thin_evidence and estimate is not null
)"""
_WITHIN = "(from gaps_within where kind = 'topic')"
_WORSE = "(from contrasts where topic is not null and verdict = 'worse')"


def hardest(facts: Facts, metric: Record) -> list[Finding]:
    """The labels on which the metric is worst and best."""
    if not (facts.counts["topics"] or metric["images_by_topic"]):
        return []
    name, wording, label = variant_name(metric), metric["label_wording"], facts.label_noun
    rows, show = facts.rows(_OVERALL, metric, *SERIES), formats(metric)[0]
    if not rows:
        sentence = f"No {label} has a figure of its own in {wording} with enough {facts.noun}s."
        return [Finding(sentence, "topic_estimates", is_open=True)]
    merits = [merit(row["estimate"], metric) for row in rows]
    worst, best = (
        [row for row, each in zip(rows, merits, strict=True) if each == end]
        for end in (min(merits), max(merits))
    )

    def at(tied: list[Record]) -> str:
        return f"{show(tied[0]['estimate'])} on {few(sorted(quoted(r['topic']) for r in tied))}"

    words = f"is {at(worst)}" if worst == best else f"runs from {at(worst)} to {at(best)}"
    return [Finding(f"By {label}, {name}'s {wording} {words}.", "topic_estimates")]


def gaps(facts: Facts, reading: Reading) -> list[Finding]:
    """The labels on which groups differ. For a significant gap it reads `gaps_within`, whose
    intervals are corrected for the number of labels. Otherwise it reads the per-label contrasts."""
    if len(facts.rows(_OVERALL, reading.metric, *SERIES)) < 2:
        return []
    sure = {row["level"] for rows in reading.sure for row in rows}
    within = facts.rows(_WITHIN, reading.disparity, *SLICE)
    if within and within[0]["worst_level"] in sure:
        return _within(facts, reading, within)
    rows, noun = facts.rows(_WORSE, reading.disparity, *SLICE), facts.label_noun
    if not rows:
        sentence = f"On no one {noun} is a group shown to be worse by {reading.dimension}."
        return [Finding(sentence, "contrasts", is_open=True)]
    top = max(rows, key=lambda row: shortfall(row, "difference", reading.metric))
    if top["level"] in sure:
        sentence = (
            f"The gap for {top['label']} is widest on {quoted(top['topic'])}, at "
            f"{figures(top, reading.metric)} for {top['against_label']}."
        )
        return [Finding(sentence, "contrasts")]
    labels = counted(len({row["topic"] for row in rows}), noun)
    sentence = (
        f"To check: by {reading.dimension} there may be a gap on {labels}, widest for "
        f"{top['label']} on {quoted(top['topic'])}, at {figures(top, reading.metric)} for "
        f"{top['against_label']}. The audit's verdict does not cover single {plural(noun)}."
    )
    return [Finding(sentence, "contrasts", is_open=True)]


def _within(facts: Facts, reading: Reading, rows: list[Record]) -> list[Finding]:
    group, other = (
        facts.label(reading.dimension, rows[0][f"{e}_level"]) for e in ("worst", "best")
    )
    show, said = formats(reading.metric)[0], []
    rows = sorted(rows, key=lambda row: -round(abs(row["gap"] or 0), 9))
    for verdict, word in [("differs", "worse"), ("reversed", "better")]:
        if sure := [row for row in rows if row["verdict"] == verdict]:
            top, labels = sure[0], few([quoted(row["label"]) for row in sure])
            most = f", most of all on {quoted(top['label'])}" if len(sure) > 1 else ""
            sentence = (
                f"It is {word} for {group} than for {other} on {labels}{most}: "
                f"{show(top['worst'])} against {show(top['best'])}."
            )
            said.append(Finding(sentence, "gaps_within"))
    sentence = f"No one {facts.label_noun} shows a sure gap between {group} and {other}."
    return said or [Finding(sentence, "gaps_within", is_open=True)]
