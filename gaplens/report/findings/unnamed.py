"""Who else: the failing groups that nobody named, which are slices and intersections."""

from gaplens.base.errors import counted
from gaplens.report.findings.facts import VARIANT, Facts, Said, at_most
from gaplens.report.findings.who import subject
from gaplens.report.phrases import formats, span
from gaplens.warehouse import Record


def groups(facts: Facts, variant: Record) -> list[Said]:
    """The strongest of each, and how many more there are."""
    slices, cells = (_rows(facts, table, variant) for table in ("slices", "intersections"))
    worse, said = [row for row in slices if row["verdict"] == "worse"], []
    if worse:
        top = worse[0]
        sentence = (
            f"On {counted(top['images'], 'image')} that look alike (a hint: {top['description']}), "
            f"{subject(top, 'overall')} is worse than on the rest: {_figures(top, 'other')}"
        )
        said += [
            Said(f"{sentence}{_more(worse)}.", "slices"),
            Said(f"Those images are the slice {top['slice']}.", "slices", is_detail=True),
        ]
    if cells:
        top = cells[0]
        sentence = (
            f"For {top['label']}, {subject(top, 'overall')} is worse than {top['dimension']} and "
            f"{top['other_dimension']} apart would suggest: {_figures(top, 'expected')}"
        )
        said.append(Said(f"{sentence}{_more(cells)}.", "intersections"))
    if slices and not worse:
        sentence = (
            "No set of images that look alike is surely worse than the rest in "
            f"{subject(slices[0], 'overall')}, of {slices[0]['tests']:,} tested."
        )
        said.append(Said(sentence, "slices", is_open=True))
    if not slices:
        sentence = (
            "No set of images that look alike is shown to fail; finding one takes a model with "
            "image vectors, and enough images."
            if facts.unit == "image"
            else f"Whether it fails {facts.unit}s of some particular look was not examined."
        )
        said.append(Said(sentence, "slices", is_open=True))
    return at_most(3, said)


def in_short(facts: Facts, variant: Record) -> list[str]:
    """Each completes "there are gaps ..."."""
    worse = [row for row in _rows(facts, "slices", variant) if row["verdict"] == "worse"]
    return [
        *(
            f"on {counted(row['images'], 'image')} that look alike (a hint: {row['description']})"
            for row in worse[:1]
        ),
        *(
            f"where {row['dimension']} and {row['other_dimension']} meet ({row['label']})"
            for row in _rows(facts, "intersections", variant)[:1]
        ),
    ]


def _rows(facts: Facts, table: str, variant: Record) -> list[Record]:
    """Each with all that is known of its metric."""
    metrics = {each["metric"]: each for each in facts.metrics_of(variant)}
    return [metrics[row["metric"]] | row for row in facts.rows(table, variant, *VARIANT)]


def _figures(row: Record, other: str) -> str:
    show, change = formats(row)
    return (
        f"{show(row['estimate'])} against {show(row[other])}, a difference of "
        f"{change(row['difference'])}{' points' * row['is_percent']} ({span(row, change)})"
    )


def _more(rows: list[Record]) -> str:
    return f"; the report has {len(rows) - 1:,} more such" * (len(rows) > 1)
