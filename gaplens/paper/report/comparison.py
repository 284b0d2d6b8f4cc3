"""Models and prompts, compared by income."""

from functools import partial

from gaplens.base.formatting import points
from gaplens.paper.report import charts, needs, shared
from gaplens.paper.report.drawing import drawing_of
from gaplens.report.exhibits import Column, Exhibit, ExhibitSet, View, plain, ranged, require
from gaplens.report.phrases import variant_name

EXHIBITS = ExhibitSet("Models and incomes", legend=shared.legend)


@EXHIBITS.add("model-comparisons", "The worst quartile, and rich minus poor", needs.income)
def pairs(view: View) -> Exhibit:
    """Each model and prompt against each that ranks below it, in worst recall and in the gap."""
    rows = view.query(
        """
        with places as (select model, prompt, (rank, model, prompt) as place from leaderboard)
        select pairs.* from model_comparisons as pairs
        inner join places as new using (model, prompt)
        inner join places as old on (baseline_model, baseline_prompt) = (old.model, old.prompt)
        where new.place < old.place order by metric desc, new.place, old.place
        """
    )
    require(rows, "fewer than two of the models have recall")
    columns = [
        Column("model", "model", variant_name),
        Column("against", "baseline_model", partial(variant_name, prefix="baseline_")),
        plain("metric", "in", lambda metric: metric.replace("_", " ")),
        plain("verdict"),
        ranged("difference", points, "difference, points"),
    ]
    note = "Paired on the same photos and households. A better gap is one nearer to zero."
    return Exhibit("model_comparisons", rows, note, columns=columns)


@EXHIBITS.add("prompt-gains", "Who gains from each prompt", needs.income)
def prompt_gains(view: View) -> Exhibit:
    """How much recall each quartile gains from each prompt, over the default prompt."""
    rows = view.query(
        "from quartile_comparisons where model = baseline_model and baseline_prompt = 'default' "
        "order by model, prompt, quartile"
    )
    require(rows, "there is only one prompt")
    label = "recall gained over the default prompt, in points"
    drawing = drawing_of(
        charts.dot_plot, rows, variant_name, "difference", label, scale="points", by_quartile=True
    )
    return Exhibit("quartile_comparisons", rows, drawing=drawing)
