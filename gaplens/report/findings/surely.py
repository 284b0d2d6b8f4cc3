"""The section "How surely?": the confidence intervals behind a dimension's verdicts."""

from gaplens.base.errors import counted
from gaplens.base.formatting import formats, sizes
from gaplens.report.findings.facts import Facts, Finding, at_most
from gaplens.report.findings.who import ratio
from gaplens.report.phrases import MOST_NAMED, few, quoted, span, unit_suffix, with_unit
from gaplens.report.readings import Reading, shortfall
from gaplens.report.results import tie
from gaplens.warehouse import Record

_RARE = 0.05  # for rates below this, the ratio says more than the difference, and is also given


def without_groups(facts: Facts, metric: Record) -> list[Finding]:
    if facts.readings_of(metric):
        return []
    return [Finding(f"No groups are compared in {metric['label_wording']}.", "dimensions", True)]


def intervals(facts: Facts, reading: Reading) -> list[Finding]:
    metric, worse = reading.metric, [*reading.sure, *reading.possible]
    own = facts.study.finding(facts.database, reading.dimension, metric)
    differences = [
        _difference(row, metric)
        for rows in worse
        for row in rows[:MOST_NAMED]
        if row["is_sure"] or not row["is_thin_evidence"]
    ]
    said, later = differences[:1], differences[1:]
    # A study's comparison replaces the widest gap, or the same gap would get two intervals.
    if own:
        said += [Finding(own.details[0], own.source, is_open=not (own.is_sure and reading.sure))]
    elif not reading.answers or (reading.differs and not worse):
        said.append(_widest(reading.disparity, metric, facts.noun))
    said += [*_not_ruled_out(reading), *_alike(reading), *_trend(reading)]
    said += [*later, *_too_few(reading, facts.noun)]
    said += [Finding(each, own.source, is_detail=True) for each in own.details[1:]] if own else []
    return at_most(3, said)


def _difference(row: Record, metric: Record) -> Finding:
    low, high = sorted(abs(row[end]) for end in ("ci_low", "ci_high"))
    verdict = "is too large to be chance"
    if not row["is_sure"]:
        verdict = "could be chance, given all that the audit compares"
    sentence = (
        f"The gap for {row['label']} {verdict}: "
        f"{with_unit(metric, abs(row['difference']))} "
        f"{'below' if row['difference'] < 0 else 'above'} {row['against_label']} "
        f"({span({'ci_low': low, 'ci_high': high}, sizes(metric))})"
    )
    times, least = ratio(row, metric), row["ratio_ci_low"]
    if times and least is not None and max(row["estimate"], row["other"]) < _RARE:
        most = "or more" if row["ratio_ci_high"] is None else f"to {row['ratio_ci_high']:,.2f}"
        sentence += f", or {times} ({least:,.2f} {most})"
    return Finding(f"{sentence}.", "contrasts", is_open=not row["is_sure"])


def _not_ruled_out(reading: Reading) -> list[Finding]:
    """The largest shortfall that the intervals allow among the levels that are undecided."""
    bounds = {
        row["label"]: max(shortfall(row, end, reading.metric) for end in ("ci_low", "ci_high"))
        for row in reading.answers
        if row["verdict"] == "cannot tell"
    }
    if not bounds:
        return []
    most = max(bounds.values())
    names = tie([label for label, bound in bounds.items() if bound == most])
    sentence = (
        f"By {reading.dimension}, the data cannot tell for {counted(len(bounds), 'group')}: "
        f"{names} may do as well as {reading.answers[0]['against_label']}, or up to "
        f"{with_unit(reading.metric, most)} worse."
    )
    return [Finding(sentence, "contrasts", is_open=True)]


def _alike(reading: Reading) -> list[Finding]:
    if not (rows := [row for row in reading.answers if row["verdict"] == "alike"]):
        return []
    tolerance = reading.metric["tolerance"]
    sentence = (
        f"For {few([row['label'] for row in rows])}, any gap to {rows[0]['against_label']} is "
        f"surely under {with_unit(reading.metric, tolerance)}, the most that this audit tolerates."
    )
    return [Finding(sentence, "contrasts")]


def _trend(reading: Reading) -> list[Finding]:
    if not (trend := reading.trend) or trend["is_thin_evidence"]:
        return []
    change, unit = formats(reading.metric)[1], unit_suffix(reading.metric)
    sentence = (
        f"The trend towards {quoted(trend['last_label'])} is "
        f"{'' if reading.has_trend else 'unclear, at '}"
        f"{change(trend['slope'])}{unit} from each group to the next ({span(trend, change)})."
    )
    return [Finding(sentence, "trends", is_open=not (reading.has_trend and reading.sure))]


def _too_few(reading: Reading, noun: str) -> list[Finding]:
    """Sentences on the levels, or the reference, that have too few clusters for an interval."""
    said = []
    if reading.answers and reading.answers[0] not in (side := reading.sides[0]):
        said.append(f"There are too few {noun}s to compare with {side[0]['against_label']}.")
    is_compared = reading.answers or reading.disparity["worst"] is not None
    found = {r["level"] for r in reading.contrasts if r["is_thin_evidence"] and r["is_sure"]}
    if is_compared and (thin := reading.disparity["thin_levels"] - len(found)) > 0:
        said.append(
            f"By {reading.dimension}, {counted(thin, 'group has', 'groups have')} too few {noun}s "
            "to be judged."
        )
    return [Finding(sentence, "estimates", is_open=True) for sentence in said]


def _widest(row: Record, metric: Record, noun: str) -> Finding:
    """The gap between the worst and the best level, which can be significant when no contrast
    is."""
    show = formats(metric)[0]
    if row["worst"] is None:
        words = f"fewer than two groups have enough {noun}s to compare"
    elif row["worst_level"] is None:
        words = (
            f"every group has {show(row['worst'])}, but a gap of up to "
            f"{with_unit(metric, row['ci_high'])} is not ruled out"
        )
    elif metric["direction"] == "zero":
        words = (
            f"{row['worst_label']} is furthest from zero, at {show(row['worst'])}, and "
            f"{row['best_label']} nearest, at {show(row['best'])}; the highest and the lowest are "
            f"{_gap(row, metric)} apart"
        )
    else:
        words = (
            f"the widest gap runs from {show(row['worst'])} for {row['worst_label']} to "
            f"{show(row['best'])} for {row['best_label']}, which is {_gap(row, metric)}"
        )
    return Finding(f"By {row['dimension']}, {words}.", "disparities", is_open=True)


def _gap(row: Record, metric: Record) -> str:
    """The size of a gap with its unit and its confidence interval."""
    return f"{with_unit(metric, row['gap'])} ({span(row, sizes(metric))})"
