"""The exported tables that compare models and prompts."""

from gaplens.report.exhibits import Exhibit, ExhibitSet, View, require

EXHIBITS = ExhibitSet("Leaderboard")


@EXHIBITS.add("leaderboard", "Models and prompts")
def leaderboard(view: View) -> Exhibit:
    rows = view.query(
        """
        select
            leaderboard.*, dimension, worst_level, label, worst, overall,
            rankings.ci_low as worst_ci_low, rankings.ci_high as worst_ci_high
        from leaderboard inner join rankings using (model, prompt) order by all
        """
    )
    require(len(rows) > 1, "fewer than two models are ranked")
    return Exhibit("rankings and leaderboard", rows)


@EXHIBITS.add("comparisons", "Which differences are real")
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
    return Exhibit("comparisons", rows)
