"""ROC and calibration curves as files. Drawing is slow, so only a few are; the page has all."""

from functools import partial

from gaplens.report import results, subjects
from gaplens.report.curve_chart import MOST_LEVELS, curve_panels
from gaplens.report.curves import CURVES, FEWEST_IN_BIN
from gaplens.report.exhibits import Exhibit, ExhibitSet, Slot, View, require
from gaplens.warehouse import Record

_LABELS = 6


def exhibits(view: View) -> ExhibitSet:
    """For each recipe, and the best model that is judged by label, in the ranking dimension."""
    judged = [m for m in subjects.metrics(view.database) if m["has_curves"]]
    names = {metric["model"] for metric in judged}
    best = [row["model"] for row in subjects.models(view.database) if row["model"] in names][:1]
    slots = []
    if view.model in names & {*best, *subjects.recipes(view.database).values()}:
        name = next(iter(results.dimensions_in_order(view.database)), {}).get(
            "dimension", "overall"
        )
        rows = view.rows(f"({CURVES})", "and dimension = ?", name)
        topics = _topics(view, rows, {metric["positive"] for metric in judged})
        rows = [row for topic in topics for row in rows if row["topic"] == topic]
        slots = [
            Slot("roc", f"ROC curves by {name}", partial(roc, rows)),
            Slot("calibration", f"Calibration by {name}", partial(calibration, rows)),
        ]
    return ExhibitSet("Curves", "", slots)


def _topics(view: View, rows: list[Record], positive: set[str | None]) -> list[str]:
    """Those of `[report] topics`, or else `positive`, or else the commonest."""
    query = "from prevalences where dimension = 'overall' order by positives desc, topic"
    drawable = {row["topic"] for row in rows}
    topics = [row["topic"] for row in view.query(query) if row["topic"] in drawable]
    asked = [topic for topic in view.chosen.topics if topic in drawable]
    return asked or [topic for topic in topics if topic in positive] or topics[:_LABELS]


def roc(rows: list[Record], view: View) -> Exhibit:
    lines = [row | {"marked": [row["chosen"]] * (row["chosen"] is not None)} for row in rows]
    is_marked = any(line["marked"] for line in lines)
    note = "A marker is at the model's threshold, which all levels share." * is_marked
    return _exhibit(view, "roc", lines, note, "false positive rate", "true positive rate")


def calibration(rows: list[Record], view: View) -> Exhibit:
    lines = [row | {"x": row["expected"], "y": row["observed"], "marked": None} for row in rows]
    require(any(line["x"] for line in lines), "the scores are no probabilities")
    note = (
        "On the diagonal, probabilities come true. "
        f"Bins of under {FEWEST_IN_BIN} images are left out."
    )
    return _exhibit(view, "calibration", lines, note, "mean probability", "share with the label")


def _exhibit(view: View, curve: str, lines: list[Record], note: str, *axes: str) -> Exhibit:
    solid = [line for line in lines if line["x"] and not line["is_thin_evidence"]]
    require(solid, "every level is thin evidence")
    by_size = sorted(solid, key=lambda line: -line["positives"] - line["negatives"])
    levels = [*dict.fromkeys(line["level"] for line in by_size)]
    keys = ("topic", "label", "x", "y", "marked")
    drawn = [{k: line[k] for k in keys} for line in solid if line["level"] in levels[:MOST_LEVELS]]
    cut = f" These are the {MOST_LEVELS} largest of {len(levels):,}." * (len(levels) > MOST_LEVELS)
    rows = view.rows(
        "curves",
        "and curve = ? and dimension = ? and topic in ?",
        curve,
        lines[0]["dimension"],
        [*{line["topic"] for line in lines}],
    )
    note += f" Levels with thin evidence are not drawn.{cut} Curves have no intervals."
    return Exhibit("curves", rows, note.strip(), partial(curve_panels, drawn, *axes))
