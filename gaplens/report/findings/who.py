"""Who is failed: a metric's overall figure, and its gaps in one dimension."""

from gaplens.report.findings.facts import SERIES, Facts, Said, at_most
from gaplens.report.phrases import few, formats, quoted, span, variant_name, with_unit
from gaplens.report.readings import Reading
from gaplens.warehouse import Record
from gaplens.warehouse.naming import in_dimension

_RATIO_WORTH_SAYING = 1.2
OVERALL = "(from estimates where dimension = 'overall')"


def overall(facts: Facts, metric: Record) -> list[Said]:
    show, units = formats(metric)[0], f"{facts.unit}s"
    said = [
        Said(
            f"Over all {units}, {subject(metric, 'overall')} is {show(row['estimate'])} "
            f"({span(row, show)}).",
            "estimates",
        )
        for row in facts.rows(OVERALL, metric, *SERIES)
        if row["estimate"] is not None
    ]
    if metric["definition"]:
        said.append(Said(metric["definition"], "metrics", is_detail=True))
    return said


def gaps(facts: Facts, reading: Reading) -> list[Said]:
    return at_most(2, claims(facts, reading) or [no_gap(facts, reading)])


def subject(metric: Record, dimension: str) -> str:
    return f"{variant_name(metric)}'s {in_dimension(metric, dimension)['wording']}"


def claims(facts: Facts, reading: Reading) -> list[Said]:
    """Each gap that is sure, the plainest first. Each sentence can stand alone."""
    metric, dimension, worse = reading.metric, reading.dimension, reading.shown("worse")
    opening = f"By {dimension}, {subject(metric, dimension)}"
    said = [Said(f"{opening} is worse {_against(rows, metric)}.", "contrasts") for rows in worse]
    own = facts.study.finding(facts.database, dimension, metric)
    if own and own.is_sure:
        said.append(Said(own.verdict, own.source))
    elif reading.differs and not worse:
        low, high = (reading.disparity[f"surely_{end}_label"] for end in ("worse", "better"))
        said.append(Said(f"{opening} is worse for {low} than for {high}.", "disparities"))
    if not worse:
        said += [
            Said(f"{opening} is better {_against(rows, metric)}.", "contrasts")
            for rows in reading.shown("better")
        ]
    if reading.trend and reading.has_trend:
        way = "rise" if reading.trend["verdict"] == "rises" else "fall"
        end = quoted(reading.trend["last_label"])
        said.append(Said(f"{opening} tends to {way} from group to group, towards {end}.", "trends"))
    return said


def is_alike(reading: Reading) -> bool:
    return {row["verdict"] for row in reading.answers} == {"alike"}


def no_gap(facts: Facts, reading: Reading) -> Said:
    metric, dimension = reading.metric, reading.dimension
    if not is_alike(reading):
        whether = f"{subject(metric, dimension)} differs by {dimension}"
        return Said(f"The data cannot tell whether {whether}.", "contrasts", is_open=True)
    is_whole = not any(row["is_thin_evidence"] for row in reading.contrasts)
    return Said(
        f"By {dimension}, {subject(metric, dimension)} is within "
        f"{with_unit(metric, facts.tolerance)} of {reading.answers[0]['against_label']} in every "
        f"group{'' if is_whole else ' that is large enough to judge'}.",
        "contrasts",
    )


def figures(row: Record, metric: Record) -> str:
    show = formats(metric)[0]
    return f"{show(row['estimate'])} against {show(row['other'])}"


def ratio(row: Record, metric: Record) -> str:
    """Such as `2.4 times the errors`, where the metric has errors to count."""
    if (row["ratio"] or 0) < _RATIO_WORTH_SAYING or not metric["is_comparable"]:
        return ""
    if metric["direction"] == "higher" and not metric["is_percent"]:
        return ""  # what an AUROC lacks of 1 is no count of errors
    what = "the errors" if metric["direction"] == "higher" else "as high"
    return f"{row['ratio']:,.1f} times {what}"


def _against(rows: list[Record], metric: Record) -> str:
    top, names = rows[0], few([row["label"] for row in rows])
    most = f", most of all for {top['label']}" * (len(rows) > 1)
    times = f", or {said}" if (said := ratio(top, metric)) else ""
    return f"for {names} than for {top['against_label']}{most}: {figures(top, metric)}{times}"
