"""What the gap goes along with."""

from functools import partial

from gaplens.paper.report import needs
from gaplens.report import charts
from gaplens.report.exhibits import Exhibit, ExhibitSet, Slot, View, plain, require
from gaplens.report.exhibits.groups import own_values_note
from gaplens.report.phrases import percent, points, signed

_HELD_EQUAL = {"nothing": "raw gap", "topic": "topic mix held equal", "country": "within countries"}


def decomposition(view: View) -> Exhibit:
    metric = _metric(view)
    rows = view.rows("gap_decomposition", "and metric = ?", metric)
    note = "Only topics or countries with both poor and rich households count toward their line."
    note += " This is rich minus poor; “Why?” sets one group against all the rest."
    if len(rows) < len(_HELD_EQUAL):
        note += " A line is missing where there is none."
    if metric != "recall":
        note += f" {own_values_note(view, 'score')}"
    is_recall = metric == "recall"
    draw = partial(
        charts.dot_plot,
        rows,
        lambda row: _HELD_EQUAL[row["held_equal"]],
        "gap",
        "rich minus poor: " + ("recall, in points" if is_recall else "mean score"),
        scale="points" if is_recall else "plain",
        aside=lambda row: (
            f"{row['poor_households']} poor, {row['rich_households']} rich households"
        ),
    )
    return Exhibit("gap_decomposition", rows, note, draw)


def contributions(view: View) -> Exhibit:
    metric = _metric(view)
    rows = view.rows(
        "topic_contributions", "and metric = ? order by abs(contribution) desc, topic", metric
    )
    shared = [row for row in rows if row["topic"] is None]
    rows = [row for row in rows if row["topic"] is not None]
    require(rows, "no score is one topic's own")
    show = (lambda value: f"{100 * value:z.2f}") if metric == "recall" else "{:z.5f}".format
    columns = [
        plain("topic"),
        plain("poor_share", "share of poor", percent),
        plain("rich_share", "share of rich", percent),
        plain("rate_effect", "from doing worse", show),
        plain("mix_effect", "from the mix", show),
        plain("contribution", show=show),
    ]
    [gap] = view.rows("income_gaps", "and metric = ?", metric)
    total = f"{points(gap['gap'])} points" if metric == "recall" else signed(gap["gap"])
    note = f"The contributions add up to the raw gap in {metric.replace('_', ' ')}, {total}."
    for row in shared:
        note = (
            f"{own_values_note(view, 'score')} The others add {show(row['contribution'])}, and "
            f"with them the contributions add up to the raw gap in mean score, {total}."
        )
    return Exhibit("topic_contributions", rows, note, columns=columns)


def _metric(view: View) -> str:
    needs.both_ends(view)
    if view.rows("recall_overall"):
        return "recall"
    needs.scores(view)
    return "mean_score"


EXHIBITS = ExhibitSet(
    "Where the gap comes from",
    "Rich and poor homes differ in what is photographed and in where they are. These figures show "
    "association, not cause.",
    [
        Slot("gap-decomposition", "The gap with other things held equal", decomposition),
        Slot("topic-contributions", "Each topic's part in the gap", contributions),
    ],
    needs.legend,
)
