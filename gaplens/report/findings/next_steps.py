"""The section "What next?": how much more data is needed, and what the remedies achieved."""

from gaplens.base.errors import counted
from gaplens.base.formatting import percent, points
from gaplens.report.findings import causes
from gaplens.report.findings.facts import SLICE, VARIANT, Facts, Finding, at_most
from gaplens.report.phrases import REMEDIES, few, span, with_unit
from gaplens.report.readings import Reading
from gaplens.report.results import matching
from gaplens.warehouse import Record

_NEEDED = "(from data_needed where question != 'comparison')"


def without_groups(facts: Facts, metric: Record) -> list[Finding]:
    if facts.readings_of(metric):
        return []
    sentence = f"To learn whom it fails in {metric['label_wording']}, name groups to compare."
    return [Finding(sentence, "dimensions", is_open=True)]


def more_data(facts: Facts, reading: Reading) -> list[Finding]:
    """The next step in this dimension, and the clusters that its smallest levels lack."""
    rows = facts.rows(_NEEDED, reading.disparity, *SLICE)
    said = [_to_settle(facts, reading, next((r for r in rows if r["level"] is None), None))]
    if thin := [row for row in rows if row["level"] is not None and row["more_for_interval"]]:
        more = counted(sum(row["more_for_interval"] for row in thin), f"more {facts.noun}")
        sentence = f"Judging {few([row['label'] for row in thin])} at all would take {more}."
        said.append(Finding(sentence, "data_needed", is_open=True))
    return at_most(1, said)


def _to_settle(facts: Facts, reading: Reading, row: Record | None) -> Finding:
    """The next step: fix a significant gap, test a possible one, or collect more data. `row` is the
    dimension's row of `data_needed`."""
    metric, dimension = reading.metric, reading.dimension
    gaps = [
        g for g in facts.sure_gaps(reading) if metric["is_lead"] or g["metric"] == metric["metric"]
    ]
    if gaps:
        step = "fix the model there"
        if causes.label_mix(facts, gaps[0]):
            step = "improve the model on the hard labels"
        sentence = (
            f"The gap for {gaps[0]['label']} is sure already, so the next step is to {step}, and "
            "to check each release against it."
        )
        return Finding(sentence, "contrasts")
    if reading.possible:
        sentence = (
            f"To confirm or rule out the gap for {reading.possible[0][0]['label']}, test that "
            f"group on new {facts.noun}s."
        )
        return Finding(sentence, "contrasts", is_open=True)
    size = with_unit(metric, metric["tolerance"])
    if reading.is_alike or (row and row["is_settled"]):
        sentence = f"By {dimension}, a shortfall above {size} is ruled out for each group judged."
        return Finding(sentence, "contrasts" if reading.is_alike else "data_needed")
    question = f"whether {metric['label_wording']} differs by {dimension}"
    if not (row and row["more_clusters"]):
        sentence = f"It would take more {facts.noun}s to settle {question}; how many is not known."
        return Finding(sentence, "data_needed", is_open=True)
    nouns = f"{facts.noun}s {metric['counted_clusters'] or ''}".strip()
    amount = f"{_roughly(row['more_clusters'])} more {nouns}, beside today's {row['clusters']:,}"
    sentence = f"To settle {question}, down to a gap of {size}, would take about {amount}."
    return Finding(sentence, "data_needed", is_open=True)


def _roughly(count: int) -> str:
    return f"{float(format(count, '.2g')):,.0f}"


def remedies(facts: Facts, reading: Reading) -> list[Finding]:
    """The remedy that helps the worst group most, or else the whole dataset, and whom it harms."""
    tried = facts.rows("remedies", reading.metric, *VARIANT)
    if not tried:
        how = "`remedies = true` tries three on the default prompt of each model with vectors."
        said = [Finding("No remedy was tried.", "remedies", is_open=True)]
        return [*said, Finding(how, "remedies", is_detail=True)] if facts.task.has_remedies else []
    judged = [m for m in facts.metrics_of(reading.metric) if matching(tried, metric=m["metric"])]
    metric = next((m for m in judged if m["metric"] == reading.metric["metric"]), judged[0])
    wording, rows = metric["wording"], matching(tried, metric=metric["metric"])
    worst = matching(rows, dimension=reading.dimension, level="(worst)", verdict="better")
    whole = matching(rows, dimension="overall", verdict="better")
    names = list(dict.fromkeys(row["remedy"] for row in tried))
    none = f"None of the {len(names)} remedies" if len(names) > 1 else "No remedy"
    none += f" tried is shown to help the worst group by {reading.dimension}"
    if not (worst or whole):
        said = [Finding(f"{none}, or the whole dataset.", "remedies", is_open=True)]
    else:
        top = max(worst or whole, key=lambda row: round(row["difference"], 9))
        where = f"for the worst group by {reading.dimension}" if worst else "overall"
        gain = (
            f"{REMEDIES[top['remedy']].name} raises {wording} {where} from "
            f"{percent(top['before'])} to {percent(top['after'])}, or by "
            f"{points(top['difference'])} points ({span(top, points)})"
        )
        said = [Finding(f"The remedy of {gain}." if worst else f"{none}, but {gain}.", "remedies")]
        worse = matching(rows, dimension=reading.dimension, verdict="worse")
        if lost := matching(worse, remedy=top["remedy"]):
            losers = few([row["label"] for row in lost])
            said.append(Finding(f"It surely makes things worse for {losers}.", "remedies"))
    about = (f"The remedy of {REMEDIES[n].name} {REMEDIES[n].explanation}." for n in names)
    return [*said, *(Finding(sentence, "remedies", is_detail=True) for sentence in about)]
