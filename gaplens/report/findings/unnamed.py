"""The section "Who else?": failing groups that the user did not name. A slice is a set of images
that look alike, and an intersection is a pair of levels from two dimensions."""

from gaplens.base.errors import counted
from gaplens.base.formatting import formats
from gaplens.report.findings.facts import VARIANT, Facts, Finding, at_most
from gaplens.report.findings.who import subject, to_check
from gaplens.report.phrases import span, unit_suffix
from gaplens.warehouse import Record


def groups(facts: Facts, variant: Record) -> list[Finding]:
    """The strongest slice and the strongest intersection, or a sentence that none was found."""
    slices = _rows(facts, "slices", variant)
    worse = [row for row in slices if row["verdict"] == "worse"]
    said = sure_groups(facts, variant)
    if clauses := possible_groups(facts, variant):
        metric = (worse or _rows(facts, "intersections", variant))[0]
        source = "slices" if worse else "intersections"
        said.append(to_check(subject(metric, "overall"), clauses, source))
    for top in worse[:1]:
        sentence = f"Those images are the slice {top['slice']}."
        said.append(Finding(sentence, "slices", is_detail=True))
    if slices and not worse:
        sentence = (
            "No set of images that look alike is surely worse than the rest in "
            f"{subject(slices[0], 'overall')}, of {slices[0]['tests']:,} tested."
        )
        said.append(Finding(sentence, "slices", is_open=True))
    if not slices:
        sentence = (
            "No set of images that look alike is shown to fail; finding one takes a model with "
            "image vectors, and enough images."
            if facts.unit == "image"
            else f"Whether it fails {facts.unit}s of some particular look was not examined."
        )
        said.append(Finding(sentence, "slices", is_open=True))
    return at_most(3, said)


def sure_groups(facts: Facts, variant: Record) -> list[Finding]:
    """A sentence each on the strongest significant slice and intersection."""
    said = []
    for table in ("slices", "intersections"):
        if sure := [row for row in _rows(facts, table, variant) if row["is_sure"]]:
            more = f"; the report has {len(sure) - 1:,} more such" if len(sure) > 1 else ""
            said.append(Finding(f"{_claim(sure[0], table)}{more}.", table))
    return said


def _claim(row: Record, table: str) -> str:
    (show, change), metric = formats(row), subject(row, "overall")
    if table == "slices":
        claim, other = f"On {_look(row)}, {metric} is worse than on the rest", row["other"]
    else:
        apart = f"{row['dimension']} and {row['other_dimension']} apart would suggest"
        claim, other = f"For {row['label']}, {metric} is worse than {apart}", row["expected"]
    return (
        f"{claim}: {show(row['estimate'])} against {show(other)}, a difference of "
        f"{change(row['difference'])}{unit_suffix(row)} ({span(row, change)})"
    )


def possible_groups(facts: Facts, variant: Record) -> list[str]:
    """Clauses for `who.to_check`, from each search that found no significant group."""
    slices, cells = (_rows(facts, table, variant) for table in ("slices", "intersections"))
    clauses, worse = [], [row for row in slices if row["verdict"] == "worse"]
    if worse and not any(row["is_sure"] for row in slices):
        clauses.append(f"be worse on {_look(worse[0])}")
    if cells and not any(row["is_sure"] for row in cells):
        meet = f"{cells[0]['dimension']} and {cells[0]['other_dimension']} meet"
        clauses.append(f"be worse where {meet} ({cells[0]['label']})")
    return clauses


def _look(row: Record) -> str:
    return f"{counted(row['images'], 'image')} that look alike (a hint: {row['description']})"


def _rows(facts: Facts, table: str, variant: Record) -> list[Record]:
    """A model's rows of the table, each merged with the row of its metric."""
    metrics = {each["metric"]: each for each in facts.metrics_of(variant)}
    return [metrics[row["metric"]] | row for row in facts.rows(table, variant, *VARIANT)]
