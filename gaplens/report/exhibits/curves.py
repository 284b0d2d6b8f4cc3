"""Exported ROC and calibration curves. Drawing is slow, so only some models and labels get files.
The page can draw all of them."""

from functools import partial

from gaplens.report import subjects
from gaplens.report.charts import MOST_SERIES, curve_panels
from gaplens.report.curves import CURVES, FEWEST_IN_BIN
from gaplens.report.exhibits import Exhibit, ExhibitSet, Slot, View, require
from gaplens.tasks.recorded import task_of
from gaplens.warehouse import Database, Record
from gaplens.warehouse.lookups import dimensions_in_order, recipes

_MOST_LABELS = 6
_AXIS_TITLES = {
    "roc": ("false positive rate", "true positive rate"),
    "calibration": ("mean probability", "share with the label"),
}


def exported_models(database: Database) -> set[str]:
    """The models whose curves are exported: of those with curves, the best and every recipe."""
    with_curves = {m["model"] for m in subjects.metrics(database) if m["has_curves"]}
    ranked = [row["model"] for row in subjects.models(database) if row["model"] in with_curves]
    return with_curves & {*ranked[:1], *recipes(database).values()}


def exhibits(view: View) -> ExhibitSet:
    """The model's curves for each level of the dimension that ranks the models."""
    dimensions = dimensions_in_order(view.database)
    name = dimensions[0]["dimension"] if dimensions else "overall"
    found = view.rows(f"({CURVES})", "and dimension = ?", name)
    lines = [row for topic in _topics(view, found) for row in found if row["topic"] == topic]
    kind = "DET" if task_of(view.database).det_axes else "ROC"
    slots = [
        Slot("roc", f"{kind} curves by {name}", partial(roc, lines)),
        Slot("calibration", f"Calibration by {name}", partial(calibration, lines)),
    ]
    return ExhibitSet("Curves", slots=slots)


def _topics(view: View, lines: list[Record]) -> list[str]:
    """The labels to draw: those of `[report] topics`, or else `positive`, or else the commonest."""
    drawable = {line["topic"] for line in lines}
    query = "from prevalences where dimension = 'overall' order by positives desc, topic"
    commonest = [row["topic"] for row in view.query(query) if row["topic"] in drawable]
    positive = {m["positive"] for m in subjects.metrics(view.database) if m["has_curves"]}
    return (
        [topic for topic in view.settings.topics if topic in drawable]
        or [topic for topic in commonest if topic in positive]
        or commonest[:_MOST_LABELS]
    )


def roc(lines: list[Record], view: View) -> Exhibit:
    note = ""
    if any(line["chosen"] is not None for line in lines):
        note = "A marker is at the model's threshold, which all levels share."
    return _exhibit(view, "roc", lines, note)


def calibration(lines: list[Record], view: View) -> Exhibit:
    lines = [line | {"x": line["expected"], "y": line["observed"]} for line in lines]
    require(any(line["x"] for line in lines), "the scores are no probabilities")
    note = (
        "On the diagonal, probabilities come true. "
        f"Bins of under {FEWEST_IN_BIN} images are left out."
    )
    return _exhibit(view, "calibration", lines, note)


def _exhibit(view: View, curve: str, lines: list[Record], note: str) -> Exhibit:
    """The figure has the largest levels that are not thin evidence. The CSV has all levels."""
    solid = [line for line in lines if line["x"] and not line["is_thin_evidence"]]
    require(solid, "every level is thin evidence")
    by_size = sorted(solid, key=lambda line: -line["positives"] - line["negatives"])
    levels = list(dict.fromkeys(line["level"] for line in by_size))
    drawn = [line for line in solid if line["level"] in levels[:MOST_SERIES]]
    note += " Levels with thin evidence are not drawn."
    if len(levels) > MOST_SERIES:
        note += f" These are the {MOST_SERIES} largest of {len(levels):,}."
    note += " Curves have no intervals."
    rest, topics = "and curve = ? and dimension = ? and topic in ?", {r["topic"] for r in lines}
    rows = view.rows("curves", rest, curve, lines[0]["dimension"], list(topics))
    if det_axes := task_of(view.database).det_axes if curve == "roc" else None:
        errors = [line | {"y": [1 - found for found in line["y"]]} for line in drawn]
        points = (point for line in errors for point in zip(line["x"], line["y"], strict=True))
        require(any(map(all, points)), "no threshold gives both kinds of error")
        drawing = curve_panels(errors, *det_axes, is_roc=True, is_log=True)
    else:
        drawing = curve_panels(drawn, *_AXIS_TITLES[curve], is_roc=curve == "roc")
    return Exhibit("curves", rows, note.strip(), drawing)
