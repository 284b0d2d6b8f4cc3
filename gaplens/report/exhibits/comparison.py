"""The exported tables that compare models and prompts."""

from gaplens.report.exhibits import Exhibit, ExhibitSet, Slot, View, require

_TOO_FEW = "fewer than two of the models share a metric that ranks"


def leaderboard(view: View) -> Exhibit:
    rows = view.query(
        """
        select
            leaderboard.*, dimension, worst_level, label, worst, overall,
            rankings.ci_low as worst_ci_low, rankings.ci_high as worst_ci_high
        from leaderboard inner join rankings using (model, prompt) order by all
        """
    )
    require(len(rows) > 1, _TOO_FEW)
    return Exhibit("rankings and leaderboard", rows)


def worst_levels(view: View) -> Exhibit:
    """Each model's worst level against that of each model ranked below it, in every dimension."""
    rows = view.query(
        """
        with places as (select model, prompt, metric, (rank, model, prompt) as place from rankings)
        select comparisons.* exclude (level, label) from comparisons
        inner join places as new using (model, prompt, metric)
        inner join places as old on (baseline_model, baseline_prompt) = (old.model, old.prompt)
        inner join dimensions using (dimension)
        where level = '(worst)' and new.place < old.place
        order by not is_lead, position, new.place, old.place
        """
    )
    require(rows, _TOO_FEW)
    return Exhibit("comparisons", rows)


EXHIBITS = ExhibitSet(
    "Leaderboard",
    "",
    [
        Slot("leaderboard", "Models and prompts", leaderboard),
        Slot("comparisons", "Which differences are real", worst_levels),
    ],
)
