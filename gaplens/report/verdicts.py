"""Whom a model fails, in a sentence for each dimension. `details.py` gives the figures."""

from gaplens.report.phrases import few, listed, with_unit
from gaplens.report.readings import Reading
from gaplens.warehouse import Record
from gaplens.warehouse.naming import in_dimension

_MOST_EXPLORATORY = 3


def verdicts(readings: list[Reading], tolerance: float, spoken_for: set[str]) -> list[str]:
    """About one metric. A study's own verdict stands in for "cannot tell" in `spoken_for`."""
    sentences: list[str] = []
    unclear = []

    def subject(metric: Record) -> str:
        return "it" if sentences else f"{metric['model']}'s {metric['wording']}"

    for reading in readings:
        if claims := _claims(reading, tolerance):
            said = f"{subject(reading.metric)} {', and '.join(claims)}"
            sentences.append(f"By {reading.dimension}, {said}.")
        elif reading.dimension not in spoken_for:
            unclear.append(reading.dimension)
    if unclear:
        whether, groups = subject(readings[0].metric), listed(unclear, "or")
        sentences.append(f"The data cannot tell whether {whether} differs by {groups}.")
    return sentences


def _claims(reading: Reading, tolerance: float) -> list[str]:
    """Each completes "its accuracy ..."."""
    claims = []
    if worse := reading.shown("worse"):
        claims.append(f"is worse {_sides(worse)}")
    elif better := reading.shown("better"):
        claims.append(f"is better {_sides(better)}")
    if reading.differs and not worse:
        low, high = (reading.disparity[f"surely_{end}_label"] for end in ("worse", "better"))
        claims.append(f"is worse for {low} than for {high}")
    if not claims and {row["verdict"] for row in reading.answers} == {"alike"}:
        is_whole = not any(row["is_thin_evidence"] for row in reading.contrasts)
        claims.append(
            f"is within {with_unit(reading.metric, tolerance)} of "
            f"{reading.answers[0]['against_label']} in every level"
            + " with enough evidence"
            * (not is_whole)
        )
    if reading.trend and reading.has_trend:
        way = "rise" if reading.trend["verdict"] == "rises" else "fall"
        claims.append(f"tends to {way} towards {reading.trend['last_label']}")
    return claims


def _sides(sides: list[list[Record]]) -> str:
    return ", and ".join(
        f"for {few([row['label'] for row in rows])} than for {rows[0]['against_label']}"
        for rows in sides
    )


def exploratory(lead: list[Reading], others: list[Reading]) -> list[str]:
    """A headline on one metric must not hide a gap that only another shows."""
    named = {(each.dimension, label) for each in lead for label in _worse_labels(each)}
    has_gap = {each.dimension for each in lead if each.has_gap}
    gaps = []
    for each in (each for each in others if _shows_faults(each.metric)):
        dimension = each.dimension
        wording = in_dimension(each.metric, dimension)["wording"]
        if further := [name for name in _worse_labels(each) if (dimension, name) not in named]:
            gaps.append(f"by {dimension}, {wording} is worse for {few(further)}")
        elif each.has_gap and dimension not in has_gap:
            gaps.append(f"{wording} differs by {dimension}")
    if (more := len(gaps) - _MOST_EXPLORATORY) > 0:
        gaps[_MOST_EXPLORATORY:] = [f"and {more:,} more in the report"]
    return [f"Exploratory, since many metrics were looked at: {'; '.join(gaps)}."] * bool(gaps)


def _shows_faults(metric: Record) -> bool:
    return metric["is_comparable"] and not (metric["moves_with_prevalence"] or metric["is_aside"])


def _worse_labels(reading: Reading) -> list[str]:
    return [row["label"] for rows in reading.shown("worse") for row in rows]
