"""The figures behind a verdict, in a paragraph for each dimension."""

from dataclasses import replace

from gaplens.base.errors import counted
from gaplens.report.phrases import (
    MOST_NAMED,
    amount,
    few,
    formats,
    interval,
    sizes,
    span,
    with_unit,
)
from gaplens.report.readings import Reading, shortfall
from gaplens.report.results import tie
from gaplens.warehouse import Record
from gaplens.warehouse.naming import in_dimension

_RATIO_WORTH_SAYING = 1.2
_RARE = 0.05  # below this, a ratio says more than a difference, and so gets its interval


def paragraph(reading: Reading, noun: str, tolerance: float) -> str:
    reading = replace(reading, metric=in_dimension(reading.metric, reading.dimension))
    metric, worse = reading.metric, reading.shown("worse")
    clauses = [_against(rows, metric) for rows in worse or reading.shown("better")]
    if not reading.answers or (reading.differs and not worse):
        clauses.append(_widest(reading.disparity, metric, noun))
    clauses += [*_not_ruled_out(reading), *_alike(reading, tolerance), *_trend(reading)]
    if reading.answers and reading.answers[0] not in (side := reading.sides[0]):
        clauses.append(f"there are too few {noun}s to compare with {side[0]['against_label']}")
    is_compared = reading.answers or reading.disparity["worst"] is not None
    if is_compared and (thin := reading.disparity["thin_levels"]):
        clauses.append(f"this leaves out {counted(thin, 'level')} with too few {noun}s")
    # Each clause opens with a word of ours, so no user's name changes its case.
    first, *others = clauses
    later = (f" {clause[0].upper()}{clause[1:]}." for clause in others)
    return f"By {reading.dimension}, {first}.{''.join(later)}"


def _against(rows: list[Record], metric: Record) -> str:
    """The first contrast in full, and the next few in short."""
    show, size = formats(metric)[0], sizes(metric)
    parts = []
    for at, row in enumerate(rows[:MOST_NAMED]):
        low, high = sorted(abs(row[end]) for end in ("ci_low", "ci_high"))
        ends = (interval if at else span)({"ci_low": low, "ci_high": high}, size)
        other = show(row["other"]) + f" for {row['against_label']}" * (at == 0)
        parts.append(
            f"{show(row['estimate'])} for {row['label']} against {other}: "
            f"{with_unit(metric, abs(row['difference']))} "
            f"{'lower' if row['difference'] < 0 else 'higher'} ({ends}){_ratio(row, metric)}"
        )
    return f"its {metric['wording']} is {'. It is '.join(parts)}"


def _ratio(row: Record, metric: Record) -> str:
    """Where a metric cannot rank models, what it lacks of 100% need be no error."""
    if (row["ratio"] or 0) < _RATIO_WORTH_SAYING or not metric["is_comparable"]:
        return ""
    if metric["direction"] == "higher" and not metric["is_percent"]:
        return ""  # what an AUROC lacks of 1 is no count of errors
    what = "the errors" if metric["direction"] == "higher" else "as high"
    said = f", or {row['ratio']:,.1f} times {what}"
    if (low := row.get("ratio_ci_low")) is None or max(row["estimate"], row["other"]) >= _RARE:
        return said
    high = row["ratio_ci_high"]
    return f"{said} ({low:,.2f} {'or more' if high is None else f'to {high:,.2f}'})"


def _not_ruled_out(reading: Reading) -> list[str]:
    """Where no level is shown to be worse, how much worse one may yet be."""
    if any(row["verdict"] == "worse" for row in reading.answers):
        return []
    bounds = {
        row["label"]: max(shortfall(row, end, reading.metric) for end in ("ci_low", "ci_high"))
        for row in reading.answers
        if row["verdict"] == "cannot tell"
    }
    if not bounds:
        return []
    most = max(bounds.values())
    return [
        f"a shortfall of up to {with_unit(reading.metric, most)} against "
        f"{reading.answers[0]['against_label']} is not ruled out for "
        + tie([label for label, bound in bounds.items() if bound == most])
    ]


def _alike(reading: Reading, tolerance: float) -> list[str]:
    if not (rows := [row for row in reading.answers if row["verdict"] == "alike"]):
        return []
    names, other = few([row["label"] for row in rows]), rows[0]["against_label"]
    return [
        f"its {reading.metric['wording']} is as good for {names} as for {other}, within the "
        f"tolerance of {with_unit(reading.metric, tolerance)}"
    ]


def _trend(reading: Reading) -> list[str]:
    if not (trend := reading.trend) or trend["is_thin_evidence"]:
        return []
    change, unit = formats(reading.metric)[1], " points" * reading.metric["is_percent"]
    return [
        f"the trend towards {trend['last_label']} is {'' if reading.has_trend else 'unclear, at '}"
        f"{change(trend['slope'])}{unit} a level ({span(trend, change)})"
    ]


def _widest(row: Record, metric: Record, noun: str) -> str:
    """From `disparities`, which can show a gap that no one contrast does."""
    if row["worst"] is None:
        return f"fewer than two levels have enough {noun}s to compare"
    show = formats(metric)[0]
    if row["worst_level"] is None:
        return (
            f"its {metric['wording']} is {show(row['worst'])} in each level; a gap of "
            f"up to {with_unit(metric, row['ci_high'])} is not ruled out"
        )
    if metric["direction"] == "zero":
        return (
            f"its {metric['wording']} is furthest from zero for {row['worst_label']}, at "
            f"{show(row['worst'])}, and nearest for {row['best_label']}, at {show(row['best'])}; "
            f"the highest and the lowest are {amount(metric, row, 'gap')} apart"
        )
    return (
        f"its {metric['wording']} runs from {show(row['worst'])} for {row['worst_label']} to "
        f"{show(row['best'])} for {row['best_label']}, a gap of {amount(metric, row, 'gap')}"
    )
