"""The section "Who is failed?": a metric's overall figure, and its gaps in one dimension."""

from gaplens.base.errors import counted
from gaplens.base.formatting import formats
from gaplens.report.findings.facts import SERIES, SLICE, Facts, Finding, at_most
from gaplens.report.phrases import few, quoted, span, variant_name, with_unit
from gaplens.report.readings import THIN_LEVELS, Reading, is_mirrored, shortfall
from gaplens.warehouse import Record
from gaplens.warehouse.naming import in_dimension

_RATIO_WORTH_SAYING = 1.2
_MAY_BE_CHANCE = "The audit cannot rule out chance there."
_THIN = """(
    from contrasts where topic is null and is_thin_evidence and against = '(rest)' order by level
)"""
OVERALL = "(from estimates where dimension = 'overall')"


def overall(facts: Facts, metric: Record) -> list[Finding]:
    show, units = formats(metric)[0], "photos" if metric["unit"] == "photo" else f"{facts.unit}s"
    opening = f"Over all {units}, {subject(metric, 'overall')} is"
    said = [
        Finding(f"{opening} {show(row['estimate'])} ({span(row, show)}).", "estimates")
        for row in facts.rows(OVERALL, metric, *SERIES)
        if row["estimate"] is not None
    ]
    if metric["definition"]:
        said.append(Finding(metric["definition"], "metrics", is_detail=True))
    return said


def gaps(facts: Facts, reading: Reading) -> list[Finding]:
    """The gaps in one metric and dimension. If the lead metric has no significant gap there and
    another metric has, that one is reported in its place."""
    said = claims(facts, reading)
    if reading.metric["is_lead"] and not said:
        said = [claim(facts, [gap]) for gap in facts.sure_gaps(reading)[:1]]
    return at_most(2, [*said, *hints(reading)] or [no_gap(reading)])


def subject(metric: Record, dimension: str) -> str:
    """The subject of a sentence, such as `resnet's top-1 accuracy`."""
    return f"{variant_name(metric)}'s {in_dimension(metric, dimension)['wording']}"


def claims(facts: Facts, reading: Reading) -> list[Finding]:
    """A self-contained sentence for each significant gap, and for a trend that goes with one."""
    if not reading.sure:
        return []
    said = [claim(facts, rows) for rows in reading.sure]
    own = facts.study.finding(facts.database, reading.dimension, reading.metric)
    if own and own.is_sure:
        said.append(Finding(own.verdict, own.source))
    if reading.has_trend:
        opening = f"By {reading.dimension}, {subject(reading.metric, reading.dimension)}"
        said.append(Finding(f"{opening} tends to {trend(reading)}.", "trends"))
    return said


def claim(facts: Facts, rows: list[Record]) -> Finding:
    """A sentence on significant contrasts that share a dimension, a metric and a side. `rows`
    starts with the worst."""
    top, metric = rows[0], facts.metric_of(rows[0])
    labels = [row["label"] for row in rows]
    most = f", most of all for {top['label']}" if len(rows) > 1 else ""
    times = f", or {said}" if (said := ratio(top, metric)) else ""
    whom = f"is worse for {few(labels)} than for {top['against_label']}{most}"
    if all(is_mirrored(row, metric) for row in rows):
        whom = f"has opposite signs for {few(labels)} and for {top['against_label']}"
    sentence = (
        f"By {top['dimension']}, {subject(metric, top['dimension'])} {whom}: "
        f"{figures(top, metric)}{times}."
    )
    if top["is_thin_evidence"]:
        sentence += f" That group has only {counted(top['clusters'], facts.noun)}."
    for pool in (row for row in rows if row["level"] == THIN_LEVELS):
        sentence += f" {_smallest_groups(facts, pool, metric)}"
    return Finding(sentence, "contrasts")


def hints(reading: Reading) -> list[Finding]:
    """A sentence on a possible gap, which is not significant after correcting for the whole
    audit."""
    metric, dimension = reading.metric, reading.dimension
    opening = f"To check: by {dimension}, {subject(metric, dimension)} may"
    why = _MAY_BE_CHANCE
    if not metric["is_judged"]:
        why = "The audit's verdict does not cover this metric."
    found = [
        (f"be worse for {possible(rows, metric)}", "contrasts") for rows in reading.possible[:1]
    ]
    if reading.has_trend and not reading.sure:
        found.append((trend(reading), "trends"))
    if reading.differs and not (found or reading.sure):
        low, high = (reading.disparity[f"surely_{end}_label"] for end in ("worse", "better"))
        found.append((f"be worse for {low} than for {high}", "disparities"))
    return [Finding(f"{opening} {words}. {why}", source, True) for words, source in found[:1]]


def to_check(whose_metric: str, clauses: list[str], source: str) -> Finding:
    """One sentence on possible gaps. Each clause completes "its accuracy may ..."."""
    sentence = f"To check: {whose_metric} may {'; it may '.join(clauses)}. {_MAY_BE_CHANCE}"
    return Finding(sentence, source, is_open=True)


def possible(rows: list[Record], metric: Record) -> str:
    """Names levels, as in `A (74.0% against 90.0%) and B`. A very small level gets no figure, since
    it could be one person's, and cards publish these sentences."""
    top, *others = rows
    aside = "a very small group" if top["is_thin_evidence"] else figures(top, metric)
    return few([f"{top['label']} ({aside})", *(row["label"] for row in others)])


def trend(reading: Reading) -> str:
    assert reading.trend
    way = "rise" if reading.trend["verdict"] == "rises" else "fall"
    return f"{way} from group to group, towards {quoted(reading.trend['last_label'])}"


def no_gap(reading: Reading) -> Finding:
    """Says that all levels are within the tolerance, or else that the data cannot tell."""
    metric, dimension = reading.metric, reading.dimension
    if not reading.is_alike:
        whether = f"{subject(metric, dimension)} differs by {dimension}"
        return Finding(f"The data cannot tell whether {whether}.", "contrasts", is_open=True)
    is_whole = not any(row["is_thin_evidence"] for row in reading.contrasts)
    return Finding(
        f"By {dimension}, {subject(metric, dimension)} is within "
        f"{with_unit(metric, metric['tolerance'])} of {reading.answers[0]['against_label']} in "
        f"every group{'' if is_whole else ' that is large enough to judge'}.",
        "contrasts",
    )


def figures(row: Record, metric: Record) -> str:
    show = formats(metric)[0]
    return f"{show(row['estimate'])} against {show(row['other'])}"


def ratio(row: Record, metric: Record) -> str:
    """Such as `2.4 times the errors`. Empty if the ratio is small, or is not one of errors."""
    if (row["ratio"] or 0) < _RATIO_WORTH_SAYING or not metric["is_comparable"]:
        return ""
    if metric["direction"] == "higher" and not metric["is_percent"]:
        return ""  # one minus an AUROC, say, is not a rate of errors
    what = "the errors" if metric["direction"] == "higher" else "as high"
    return f"{row['ratio']:,.1f} times {what}"


def _smallest_groups(facts: Facts, pool: Record, metric: Record) -> str:
    """Names the small levels that the contrast `pool` tests together."""
    thin = facts.rows(_THIN, pool, *SLICE)
    thin = sorted(thin, key=lambda row: -shortfall(row, "difference", metric))
    return (
        f"The smallest groups, with under {facts.counts['min_households']} {facts.noun}s each, are "
        f"{few([row['label'] for row in thin])}."
    )
