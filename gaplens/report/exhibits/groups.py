"""One model's exported results: every metric in every level of every dimension."""

from functools import partial

from gaplens.base.errors import counted
from gaplens.report import results
from gaplens.report.charts import dot_chart
from gaplens.report.exhibits import Exhibit, ExhibitSet, Slot, View, require
from gaplens.report.phrases import at_prevalence, caveat, directed
from gaplens.warehouse import Record
from gaplens.warehouse.lookups import dimensions_in_order
from gaplens.warehouse.naming import in_dimension

_MOST_LEVELS_DRAWN = 30
_MOST_TOPIC_ROWS = 2000


def exhibits(view: View) -> ExhibitSet:
    """Each dimension gets a CSV. The main ones also get a figure, and a CSV by topic."""
    slots, main = [], results.main_dimensions(view.database)
    for dimension in dimensions_in_order(view.database):
        # The files are numbered, because a dimension's name is the user's text.
        name, stem = dimension["dimension"], f"dimension-{dimension['position']}"
        slots.append(Slot(stem, f"By {name}", partial(levels, name, dimension in main)))
        if dimension in main:
            slots.append(Slot(f"{stem}-by-topic", f"By {name} and topic", partial(topics, name)))
    slots += [
        Slot("disparities", "The widest gap in each metric", disparities),
        Slot("contrasts", "Each level against the rest", partial(over_all_topics, "contrasts")),
        Slot("contrasts-by-topic", "The same in each topic", topic_contrasts),
        Slot("trends", "Trends along ordered levels", partial(over_all_topics, "trends")),
    ]
    return ExhibitSet("Who is failed", slots=slots)


def levels(dimension: str, has_figure: bool, view: View) -> Exhibit:
    """A row for each level, with all of the model's metrics. The figure shows the first metric."""
    metrics = [in_dimension(metric, dimension) for metric in view.metrics]
    rows = results.level_table(view.database, metrics, dimension)
    # A metric's name does not say which label it is of, or which way the user's own is better.
    wordings = {
        f"{metric['metric']} wording": directed(metric)
        for metric in metrics
        if metric["positive"] or metric["unit"] == "label" or not metric["is_built_in"]
    }
    exhibit = Exhibit("estimates", [row | wordings for row in rows])
    measured = [row for row in rows if row[f"{metrics[0]['metric']} estimate"] is not None]
    if has_figure and measured:
        _add_figure(exhibit, measured, metrics[0], view.summary["cluster_noun"])
    return exhibit


def _add_figure(exhibit: Exhibit, rows: list[Record], metric: Record, cluster_noun: str) -> None:
    name = metric["metric"]
    drawn, cut = results.worst_levels(rows, metric, _MOST_LEVELS_DRAWN)
    dots = [
        {
            "name": row["label"],
            "value": row[f"{name} estimate"],
            "low": row[f"{name} ci_low"],
            "high": row[f"{name} ci_high"],
            "aside": counted(row[f"{name} clusters"], cluster_noun) + at_prevalence(metric, row),
        }
        for row in drawn
    ]
    notes = [cut, "The worst of many look worse than they are."] if cut else []
    notes.append(caveat(metric, cluster_noun))
    if any(dot["low"] is None for dot in dots):
        notes.append("A hollow dot is thin evidence.")
    exhibit.note = " ".join(filter(None, notes))
    exhibit.drawing = dot_chart(dots, directed(metric), metric["is_percent"])


def topics(dimension: str, view: View) -> Exhibit:
    """A row for each topic and level."""
    require(view.summary["topics"] > 1, "there is only one topic")
    rows = results.level_table(view.database, view.metrics, dimension, _MOST_TOPIC_ROWS + 1)
    return _shortened("topic_estimates", rows)


def topic_contrasts(view: View) -> Exhibit:
    """The contrasts within each topic. Those with the verdict `worse` come first."""
    require(view.summary["topics"] > 1, "there is only one topic")
    order = "order by verdict != 'worse', is_thin_evidence, rowid"
    rows = view.rows("contrasts", f"and topic is not null {order} limit {_MOST_TOPIC_ROWS + 1}")
    return _shortened("contrasts", rows)


def _shortened(table: str, rows: list[Record]) -> Exhibit:
    """If there are too many rows, keeps the first and adds a column that says so."""
    if len(rows) > _MOST_TOPIC_ROWS:
        cut = {"shortened": f"first {_MOST_TOPIC_ROWS} rows; {table} has all"}
        rows = [row | cut for row in rows[:_MOST_TOPIC_ROWS]]
    return Exhibit(table, rows)


def over_all_topics(table: str, view: View) -> Exhibit:
    return _worded(table, view, view.rows(table, "and topic is null"))


def disparities(view: View) -> Exhibit:
    found = results.disparities(view.database, view.model, "default")
    rows = [row for metric in view.metrics for row in found if row["metric"] == metric["metric"]]
    return _worded("disparities", view, rows)


def _worded(table: str, view: View, rows: list[Record]) -> Exhibit:
    """Adds a column with each metric's full name, which says which label the metric is of."""
    metrics = {metric["metric"]: metric for metric in view.metrics}
    for row in rows:
        row["wording"] = directed(in_dimension(metrics[row["metric"]], row["dimension"]))
    return Exhibit(table, rows)
