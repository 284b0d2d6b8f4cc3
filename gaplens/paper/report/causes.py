"""How much of the gap between rich and poor homes is accounted for by topics and countries."""

from gaplens.base.formatting import percent, points, signed
from gaplens.paper.report import charts, needs, shared
from gaplens.paper.report.drawing import drawing_of
from gaplens.report.exhibits import Exhibit, ExhibitSet, View, plain, require

_HELD_EQUAL = {"nothing": "raw gap", "topic": "topic mix held equal", "country": "within countries"}
EXHIBITS = ExhibitSet(
    "Where the gap comes from",
    "Rich and poor homes differ in what is photographed and in where they are. These figures show "
    "association, not cause.",
    legend=shared.legend,
)


@EXHIBITS.add("gap-decomposition", "The gap with other things held equal")
def decomposition(view: View) -> Exhibit:
    """The raw gap, and the gap after controlling for topic and for country."""
    metric = _metric(view)
    rows = view.rows("gap_decomposition", "and metric = ?", metric)
    note = "Only topics or countries with both poor and rich households count toward their line."
    note += " This is rich minus poor; “Why?” sets one group against all the rest."
    if len(rows) < len(_HELD_EQUAL):
        note += " A line is missing where there is none."
    if metric != "recall":
        note += f" {shared.own_values_note(view, 'score')}"
    is_recall = metric == "recall"
    drawing = drawing_of(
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
    return Exhibit("gap_decomposition", rows, note, drawing)


@EXHIBITS.add("topic-contributions", "Each topic's part in the gap")
def contributions(view: View) -> Exhibit:
    """Each topic's part in the gap. A row without a topic sums the results that belong to none."""
    metric = _metric(view)
    rows = view.rows(
        "topic_contributions", "and metric = ? order by abs(contribution) desc, topic", metric
    )
    no_topic = [row for row in rows if row["topic"] is None]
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
    for row in no_topic:
        note = (
            f"{shared.own_values_note(view, 'score')} The others add "
            f"{show(row['contribution'])}, and with them the contributions add up to the raw gap "
            f"in mean score, {total}."
        )
    return Exhibit("topic_contributions", rows, note, columns=columns)


def _metric(view: View) -> str:
    """The metric whose gap is examined: recall if the model has it, or else the mean score."""
    needs.poor_and_rich(view)
    if view.rows("recall_overall"):
        return "recall"
    needs.scores(view)
    return "mean_score"
