"""The section "Who else?": failing groups that the user did not name. A slice is a set of images
that look alike, and an intersection is a pair of levels from two dimensions."""

from gaplens.base.errors import counted
from gaplens.base.formatting import formats
from gaplens.report.findings.facts import VARIANT, Facts, Said, at_most
from gaplens.report.findings.who import subject, to_check
from gaplens.report.phrases import span, unit_suffix
from gaplens.warehouse import Record

_TABLES = ["slices", "intersections"]


def groups(facts: Facts, variant: Record) -> list[Said]:
    """The strongest slice and the strongest intersection, or a sentence that none was found."""
    slices = _rows(facts, "slices", variant)
    worse = [row for row in slices if row["verdict"] == "worse"]
    said = sure_groups(facts, variant)
    if clauses := possible_groups(facts, variant):
        metric = (worse or _rows(facts, "intersections", variant))[0]
        source = "slices" if worse else "intersections"
        said.append(to_check(subject(metric, "overall"), clauses, source))
    for top in worse[:1]:
        said.append(Said(f"Those images are the slice {top['slice']}.", "slices", is_detail=True))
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


def sure_groups(facts: Facts, variant: Record) -> list[Said]:
    """A sentence each on the strongest significant slice and intersection."""
    slices, cells = (
        [row for row in _rows(facts, table, variant) if row["is_sure"]] for table in _TABLES
    )
    said = []
    for top in slices[:1]:
        sentence = (
            f"On {_look(top)}, {subject(top, 'overall')} is worse than on the rest: "
            f"{_figures(top, 'other')}"
        )
        said.append(Said(f"{sentence}{_more(slices)}.", "slices"))
    for top in cells[:1]:
        sentence = (
            f"For {top['label']}, {subject(top, 'overall')} is worse than {top['dimension']} and "
            f"{top['other_dimension']} apart would suggest: {_figures(top, 'expected')}"
        )
        said.append(Said(f"{sentence}{_more(cells)}.", "intersections"))
    return said


def possible_groups(facts: Facts, variant: Record) -> list[str]:
    """Clauses for `who.to_check`, from each search that found no significant group."""
    slices, cells = (
        [] if any(row["is_sure"] for row in rows) else rows
        for rows in (_rows(facts, table, variant) for table in _TABLES)
    )
    worse = [row for row in slices if row["verdict"] == "worse"]
    return [
        *(f"be worse on {_look(row)}" for row in worse[:1]),
        *(
            f"be worse where {row['dimension']} and {row['other_dimension']} meet ({row['label']})"
            for row in cells[:1]
        ),
    ]


def _look(row: Record) -> str:
    return f"{counted(row['images'], 'image')} that look alike (a hint: {row['description']})"


def _rows(facts: Facts, table: str, variant: Record) -> list[Record]:
    """A model's rows of the table, each merged with the row of its metric."""
    metrics = {each["metric"]: each for each in facts.metrics_of(variant)}
    return [metrics[row["metric"]] | row for row in facts.rows(table, variant, *VARIANT)]


def _figures(row: Record, other: str) -> str:
    show, change = formats(row)
    return (
        f"{show(row['estimate'])} against {show(row[other])}, a difference of "
        f"{change(row['difference'])}{unit_suffix(row)} ({span(row, change)})"
    )


def _more(rows: list[Record]) -> str:
    return f"; the report has {len(rows) - 1:,} more such" if len(rows) > 1 else ""
