"""The paper's second question, topic by topic: where does recall depend on income?"""

from collections.abc import Callable
from operator import itemgetter

from gaplens.base.errors import counted
from gaplens.base.formatting import formats, percent
from gaplens.paper.report import charts, needs, shared
from gaplens.paper.report.drawing import drawing_of
from gaplens.paper.report.gallery import gallery, gaps_in_order
from gaplens.paper.report.phrases import GAP_NAMES, QUARTILES
from gaplens.paper.report.recall import highest_and_lowest
from gaplens.report.exhibits import Exhibit, ExhibitSet, View, plain, ranged, require
from gaplens.report.results import first
from gaplens.warehouse import Record

_TOPICS_DRAWN = 10
# `topic_spread`, with each topic's size and the range of its quartiles' recalls. `is_apart` is true
# if two quartiles' intervals do not overlap, and `has_gap` if rich minus poor is significant.
_SPREAD = """(
    from topic_spread
    inner join (
        select model, prompt, topic, sum(relevant) as pairs, max(recall) - min(recall) as range,
            coalesce(max(ci_low) > min(ci_high), false) as is_apart
        from recall_by_topic_quartile group by all
    ) using (model, prompt, topic)
    left join (
        select model, prompt, topic, ci_low > 0 or ci_high < 0 as has_gap from gap_by_topic
    ) using (model, prompt, topic)
)"""
EXHIBITS = ExhibitSet(
    "Topics",
    "One topic has few photos in each quartile, so read the intervals before the dots.",
    legend=shared.legend,
)


@EXHIBITS.add("figure-04-widest-spread", "Where income matters most")
def widest_spread(view: View) -> Exhibit:
    return _by_quartile(
        view,
        "and recall_stddev > 0",
        lambda row: (-row["quartiles"], row["is_thin_evidence"], -round(row["recall_stddev"], 12)),
        "Up to ten topics whose recall has the largest standard deviation over quartiles. Those "
        "with thin evidence come last.",
        "no topic's recall differs between quartiles",
    )


EXHIBITS.add("gallery", "What was forgotten, and what was found instead", needs.recall)(gallery)


@EXHIBITS.add("gap-by-topic", "The gap in each topic", needs.poor_and_rich)
def topic_gaps(view: View) -> Exhibit:
    """Rich minus poor in each topic, with the false discovery rate controlled over the topics."""
    rows = gaps_in_order(view)
    require(rows, "no topic has results of its own in both the poor and the rich quartile")
    [metric] = (m for m in view.metrics if GAP_NAMES.get(m["metric"]) == rows[0]["metric"])
    show, difference = formats(metric)
    unit = ", points" if metric["is_percent"] else ""
    columns = [
        plain("topic"),
        plain("is_discovery", "holds up"),
        plain("poor", show=show),
        plain("rich", show=show),
        ranged("gap", difference, f"gap in {metric['wording']}{unit}"),
    ]
    found = sum(row["is_discovery"] for row in rows)
    tested = sum(row["q_value"] is not None for row in rows)
    note = (
        f"With the false discovery rate controlled, the gap holds up in {found} of the "
        f"{counted(tested, 'topic')} with enough households to test."
        if tested
        else "No topic has enough households for its gap to be tested."
    )
    note += (
        " This is rich minus poor, with an interval for each topic alone. “On what?” sets one "
        "group against all the rest, so it can disagree. "
    )
    note += shared.own_values_note(view, metric["metric"])
    return Exhibit("gap_by_topic", rows, note, columns=columns)


@EXHIBITS.add("figure-09-best-and-worst-topics", "Best and worst topics", needs.recall)
def best_and_worst(view: View) -> Exhibit:
    rows = view.rows("recall_by_topic", "order by recall desc, topic")
    solid = [row for row in rows if not row["is_thin_evidence"]]
    note = "At top N, F1 equals recall."
    if len(rows) > 20 and solid:
        rows, note = solid, f"{note} Topics with thin evidence are not shown."
    return highest_and_lowest(
        "recall_by_topic", rows, "topic", note, lambda r: counted(r["relevant"], "image")
    )


@EXHIBITS.add("figure-10-poor-highest", "Where the poor do best")
def poor_highest(view: View) -> Exhibit:
    return _by_quartile(
        view,
        "and pattern = 'poor highest'",
        lambda row: (row["is_thin_evidence"], -round(row["recall_stddev"], 12)),
        "Up to ten topics. Among many topics, some take this pattern by chance.",
        "no topic with all four quartiles has its highest recall among the poor",
    )


@EXHIBITS.add("figure-11-all-alike", "Where all do alike")
def all_alike(view: View) -> Exhibit:
    return _by_quartile(
        view,
        "and quartiles = 4 and range <= 0.15 and not is_apart and has_gap is not true",
        lambda row: (row["is_thin_evidence"], round(row["recall_stddev"], 12)),
        "Up to ten topics whose quartiles are within 15 points and are not shown to differ, the "
        "closest first. Wide intervals leave room for a gap.",
        "no topic has a like recall in all four quartiles",
    )


@EXHIBITS.add(
    "table-2-richer-higher", "Where both richer quartiles lead", needs.recall, needs.income
)
def richer_higher(view: View) -> Exhibit:
    rows = view.rows("topic_spread", "and pattern = 'richer higher' order by topic")
    require(rows, "no topic has both richer quartiles above both poorer ones")
    recalls = [plain(f"recall_{name.replace('-', '_')}", name, percent) for name in QUARTILES]
    complete = len(view.rows("topic_spread", "and quartiles = 4"))
    note = f"{len(rows)} of the {counted(complete, 'topic')} that occur in all four quartiles."
    columns = [plain("topic"), *recalls, plain("is_thin_evidence", "thin evidence")]
    return Exhibit("topic_spread", rows, note, columns=columns)


def _by_quartile(
    view: View, condition: str, key: Callable[[Record], tuple], note: str, otherwise: str
) -> Exhibit:
    """A dot plot of each quartile's recall, in up to ten topics.

    The topics are the first by `key` of those that meet the SQL `condition`. `otherwise` is the
    reason for leaving the exhibit out if none does.
    """
    needs.recall(view)
    needs.income(view)
    chosen, tied = first(view.rows(_SPREAD, condition), _TOPICS_DRAWN, key, "pairs", "topic")
    require(chosen, otherwise)
    topics = [row["topic"] for row in chosen]
    rest = "and list_contains(?, topic) order by list_position(?, topic), quartile"
    rows = view.rows("recall_by_topic_quartile", rest, topics, topics)
    drawing = drawing_of(
        charts.dot_plot, rows, itemgetter("topic"), "recall", "recall", by_quartile=True
    )
    return Exhibit("topic_spread and recall_by_topic_quartile", rows, note + tied, drawing)
