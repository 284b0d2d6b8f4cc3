"""Every metric in every level of every dimension, as files. The page draws its own."""

from functools import partial
from operator import itemgetter

from gaplens.base.errors import counted
from gaplens.report import charts, results
from gaplens.report.exhibits import Exhibit, ExhibitSet, Slot, View, require
from gaplens.report.phrases import at_prevalence, caveat, directed, is_users
from gaplens.warehouse import Record
from gaplens.warehouse.naming import in_dimension

_LEVELS_DRAWN, _TOPIC_ROWS = 30, 2000


def exhibits(view: View) -> ExhibitSet:
    slots, main = [], results.main_dimensions(view.database)
    for dimension in results.dimensions_in_order(view.database):
        # Files go by number: a dimension's name is the user's text.
        name, stem = dimension["dimension"], f"dimension-{dimension['position']}"
        slots.append(Slot(stem, f"By {name}", partial(levels, name, dimension in main)))
        if dimension in main:
            slots.append(Slot(f"{stem}-by-topic", f"By {name} and topic", partial(topics, name)))
    slots.append(Slot("disparities", "The widest gap in each metric", disparities))
    slots.append(Slot("contrasts", "Each level against the rest", partial(whole, "contrasts")))
    slots.append(Slot("contrasts-by-topic", "The same in each topic", topic_contrasts))
    slots.append(Slot("trends", "Trends along ordered levels", partial(whole, "trends")))
    return ExhibitSet("Who is failed", "", slots)


def metrics_of(view: View) -> list[Record]:
    return results.model_metrics(view.database, view.model or "")


def own_values_note(view: View, name: str) -> str:
    [metric] = view.rows("model_metrics", "and metric = ?", name)
    if metric["images_by_topic"] == metric["images"]:
        return ""
    return (
        f"By topic, {metric['wording']} counts the {metric['images_by_topic']:,} of "
        f"{counted(metric['images'], 'image')} whose value is one topic's own."
    )


def levels(dimension: str, is_drawn: bool, view: View) -> Exhibit:
    metrics = [in_dimension(metric, dimension) for metric in metrics_of(view)]
    require(metrics, "this model has no metric")
    wordings = {
        f"{m['metric']} wording": directed(m) for m in metrics if _is_of_labels(m) or is_users(m)
    }
    rows = results.level_table(view.database, metrics, dimension)
    require(rows, "no level has a figure")
    exhibit = Exhibit("estimates", [row | wordings for row in rows])
    if is_drawn and any(row[f"{metrics[0]['metric']} estimate"] is not None for row in rows):
        _draw(exhibit, metrics[0], view.noun)
    return exhibit


def _is_of_labels(metric: Record) -> bool:
    return bool(metric["positive"]) or metric["unit"] == "label"


def _worded(view: View, rows: list[Record]) -> list[Record]:
    """A file must say which label its figures are of, too."""
    metrics = {metric["metric"]: metric for metric in metrics_of(view)}
    return [
        row | {"wording": directed(in_dimension(metrics[row["metric"]], row["dimension"]))}
        for row in rows
    ]


def _draw(exhibit: Exhibit, metric: Record, noun: str) -> None:
    name = metric["metric"]
    measured = [row for row in exhibit.rows if row[f"{name} estimate"] is not None]
    drawn, cut = results.worst_levels(measured, metric, _LEVELS_DRAWN)
    notes = [cut, cut and "The worst of many look worse than they are.", caveat(metric, noun)]
    exhibit.note = " ".join(filter(None, notes))
    rows = [
        {key: row[f"{name} {key}"] for key in ("estimate", "ci_low", "ci_high")}
        | {"label": row["label"]}
        | {"size": counted(row[f"{name} clusters"], noun) + at_prevalence(metric, row)}
        | {"is_thin_evidence": row[f"{name} ci_low"] is None}
        for row in drawn
    ]
    exhibit.draw = partial(
        charts.dot_plot,
        rows,
        itemgetter("label"),
        "estimate",
        directed(metric),
        scale="rate" if metric["is_percent"] else "free",
        aside=itemgetter("size"),
    )


def topics(dimension: str, view: View) -> Exhibit:
    require(view.summary["topics"] > 1, "there is only one topic")
    rows = results.level_table(view.database, metrics_of(view), dimension, _TOPIC_ROWS + 1)
    require(rows, "no result is one topic's own")
    return _shortened("topic_estimates", rows)


def _shortened(table: str, rows: list[Record]) -> Exhibit:
    if len(rows) > _TOPIC_ROWS:
        cut = {"shortened": f"first {_TOPIC_ROWS} rows; {table} has all"}
        rows = [row | cut for row in rows[:_TOPIC_ROWS]]
    return Exhibit(table, rows)


def whole(table: str, view: View) -> Exhibit:
    """The rows for all topics together."""
    rows = view.rows(table, "and topic is null")
    require(rows, f"this model has no {table}")
    return Exhibit(table, _worded(view, rows))


def topic_contrasts(view: View) -> Exhibit:
    require(view.summary["topics"] > 1, "there is only one topic")
    order = "verdict != 'worse', is_thin_evidence, rowid"
    rows = view.rows("contrasts", f"and topic is not null order by {order} limit {_TOPIC_ROWS + 1}")
    require(rows, "no result is one topic's own")
    return _shortened("contrasts", rows)


def disparities(view: View) -> Exhibit:
    found = results.disparities(view.database, view.model, "default")
    rows = [row for metric in metrics_of(view) for row in results.of_metric(found, metric)]
    require(rows, "this model has no metric")
    return Exhibit("disparities", _worded(view, rows))
