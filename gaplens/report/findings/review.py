"""The section "Is the data to blame?": suspect labels, near duplicates, and their effect on a
gap."""

from gaplens.base.errors import counted
from gaplens.base.formatting import listed, sizes
from gaplens.report.findings.facts import VARIANT, Facts, Finding
from gaplens.report.phrases import with_unit
from gaplens.report.readings import Reading
from gaplens.warehouse import Record

_TOTALS = "(from flag_rates where dimension = 'overall' order by model)"
_SUSPECT, _COPY, _ACROSS = "suspect label", "near duplicate", "near duplicate across clusters"
_CAUTION = (
    "A label is suspect where similar photos and most models disagree with it, which an unusual "
    "photo of a failed group can also cause: look at the photos before you exclude any."
)


def flagged(facts: Facts, lead: Record) -> list[Finding]:
    """How many images are flagged, by this model's vectors or else by those of the first model that
    has any."""
    every = facts.rows(_TOTALS, {})
    if not every:
        sentence = (
            "Whether wrong labels or duplicate photos are to blame is not known: they are found "
            "in a model's image vectors, and this audit has reviewed none."
        )
        return [Finding(sentence, "flag_rates", is_open=True)]
    reviewer = lead["model"] if lead["model"] in {r["model"] for r in every} else every[0]["model"]
    counts = {row["flag"]: row["flagged"] for row in every if row["model"] == reviewer}
    images = counted(next(r["images"] for r in every if r["model"] == reviewer), facts.unit)
    if not any(counts.values()):
        sentence = (
            f"There is no sign of it: of {images}, none has a suspect label or a near duplicate "
            f"in {reviewer}'s view."
        )
        return [Finding(sentence, "flag_rates")]
    sentence = (
        f"Of {images}, {reviewer} finds {counts[_SUSPECT]:,} with a suspect label and "
        f"{counts[_COPY]:,} with a near duplicate."
    )
    said = [Finding(sentence, "flag_rates")]
    if counts[_SUSPECT]:
        said.append(Finding(_CAUTION, "suspect_labels", is_detail=True))
    if counts[_ACROSS]:
        sentence = (
            f"{counted(counts[_ACROSS], 'duplicate counts', 'duplicates count')} as independent "
            "evidence, which makes intervals too narrow."
        )
        said.append(Finding(sentence, "near_duplicates", is_detail=True))
    return said


def gap_without_flagged(facts: Facts, lead: Reading) -> list[Finding]:
    """Whether the widest gap is still significant when the flagged images are left out."""
    found = facts.rows("disparities_without_flagged", lead.disparity, *VARIANT, "dimension")
    rows = [row for row in found if row["flag"] != _ACROSS and row["gap_with"] is not None]
    changed = [row for row in rows if row["verdict"] != row["verdict_with"]]
    differed = bool(rows) and rows[0]["verdict_with"] == "differs"
    # Say nothing about a gap that the correction for the whole audit does not confirm.
    if not rows or (differed and not lead.sure):
        return []
    shown, metric = changed or rows, lead.metric
    gaps = ("unknown" if row["gap"] is None else sizes(metric)(row["gap"]) for row in shown)
    without = [f"{gap} without the {row['flag']}s" for gap, row in zip(gaps, shown, strict=True)]
    size = with_unit(metric, rows[0]["gap_with"])
    widest = f"the widest gap by {lead.dimension} is {size}, and {listed(without)}"
    if changed and differed:
        sentence = f"The data may be to blame: {widest}, where it is no longer sure."
    elif changed:
        sentence = f"The data may hide a gap, which is worth checking: {widest}."
    elif differed:
        sentence = f"The flagged photos are not to blame: {widest}, where it is still sure."
    else:
        sentence = f"Leaving out the flagged photos settles nothing: {widest}; neither is sure."
    is_open = bool(changed) or not differed
    return [Finding(sentence, "disparities_without_flagged", is_open)]
