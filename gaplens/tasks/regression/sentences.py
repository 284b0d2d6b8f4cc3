"""What the findings add about a gap in a regression. A `gap` is a row of `ranked_gaps`."""

from collections.abc import Iterable, Mapping
from typing import Any

from gaplens.base.formatting import Format, decimal, percent, signed
from gaplens.warehouse import Database, records
from gaplens.warehouse.lookups import setting

_OF_GAP = """
    (model, prompt, metric, dimension) = ($model, $prompt, $metric, $dimension)
    and level != '(missing)' and not is_thin_evidence
"""
_KEYS = ("model", "prompt", "metric", "dimension")
# For each rate at the cutoff, the true values that it counts.
_TRUTHS = {"false_positive_rate": "under {:g}", "true_positive_rate": "{:g} or over"}
_WORDINGS = {"mae": "mean absolute error", "bias": "bias"}
# In each dimension, the level whose bias is furthest from the rest's, of those that differ
# significantly and keep most of that difference when all levels have the same true values.
_BIASED = """
    with rests as (
        select *, (sum(standardized * images) over others) / sum(images) over others as rest
        from standardized_errors inner join levels using (dimension, level)
        where not is_missing and standardized is not null
        window others as (
            partition by model, prompt, metric, dimension
            rows between unbounded preceding and unbounded following exclude current row
        )
    )
    select contrasts.* from contrasts
    inner join model_metrics using (model, prompt, metric)
    left join rests using (model, prompt, metric, dimension, level)
    where (model, prompt, metric) = (?, ?, 'bias') and not is_judged
        and topic is null and against = '(rest)' and verdict = 'worse'
        and abs(difference) > tolerance and coalesce((standardized - rest) / difference, 1) > 0.5
    qualify row_number() over (partition by dimension order by -abs(difference), level) = 1
    order by dimension
"""
# In each dimension, the level that is significantly worse in the most ranges of the truth, of those
# that are not worse overall.
_MASKED = """
    select
        model, dimension, label,
        count_if(verdict = 'worse') as worse, count(topic) as ranges,
        arg_max(
            {topic: topic, estimate: estimate, other: other},
            if(topic is not null and verdict = 'worse', ci_low, null)
        ) as clearest
    from contrasts inner join (select model, prompt, metric, tolerance from model_metrics)
        using (model, prompt, metric)
    where (model, prompt, metric, against) = (?, ?, 'mae', '(rest)') and not is_thin_evidence
    group by model, dimension, level, label
    having not bool_or(topic is null and verdict = 'worse')
        and worse >= 2 and count_if(topic is not null and verdict = 'better') = 0
        and avg(difference) filter (where topic is not null) > min(tolerance)
    qualify row_number() over (partition by dimension order by worse desc, level) = 1
    order by dimension
"""


def at_the_cutoff(database: Database, gap: Mapping[str, Any]) -> tuple[str, str] | None:
    """Says which true values a rate at the cutoff is about, and what the model takes them for."""
    query = "select threshold from thresholds where (model, prompt) = (?, ?)"
    thresholds = records(database, query, gap["model"], gap["prompt"])
    if gap["metric"] not in _TRUTHS or gap["is_thin_evidence"] or not thresholds:
        return None
    rows = records(database, f"from estimates where {_OF_GAP}", **{k: gap[k] for k in _KEYS})
    others = [row["estimate"] for row in rows if row["level"] != gap["level"]]
    if not others:
        return None
    truth = _TRUTHS[gap["metric"]].format(setting(database, "dataset.cutoff"))
    sentence = (
        f"Where the true value is {truth}, {gap['model']} predicts "
        f"{thresholds[0]['threshold']:g} or over for {percent(gap['estimate'])} of the images with "
        f"{gap['dimension']} = {gap['label']}, against {_span(others, percent)} in the other "
        f"group{'s' * (len(others) > 1)}."
    )
    return sentence, "estimates"


def standardized(database: Database, gap: Mapping[str, Any]) -> tuple[str, str] | None:
    """Says how far apart the groups would be if they all had the same true values."""
    query = f"from standardized_errors where {_OF_GAP}"
    rows = records(database, query, **{key: gap[key] for key in _KEYS})
    if len(rows) < 2 or any(row["standardized"] is None for row in rows):
        return None
    equal = _span((row["standardized"] for row in rows), decimal)
    own = _span((row["estimate"] for row in rows), decimal)
    sentence = (
        f"If all groups by {gap['dimension']} had the same mix of true values, the "
        f"{_WORDINGS[gap['metric']]} would run from {equal}, instead of from {own}."
    )
    return sentence, "standardized_errors"


def masked_gaps(database: Database, variant: Mapping[str, Any]) -> list[tuple[str, str]]:
    """A group whose true values are easy ones can have the usual MAE, although the model is worse
    for it at every true value."""
    return [
        (
            f"Among images with the same true value, {row['model']}'s mean absolute error is worse "
            f"for {row['dimension']} = {row['label']} than for the rest, in {row['worse']} of "
            f"{row['ranges']} ranges. For true values of {row['clearest']['topic']}, it is "
            f"{decimal(row['clearest']['estimate'])} against {decimal(row['clearest']['other'])}.",
            "contrasts",
        )
        for row in records(database, _MASKED, variant["model"], variant["prompt"])
    ]


def unexplained_biases(database: Database, variant: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Groups can have the same MAE, although the model guesses too high for one and too low for
    another. The bias is not judged, because different true values alone make it differ."""
    return [
        (
            f"To check: {row['model']} predicts {decimal(abs(row['estimate']))} too "
            f"{'high' if row['estimate'] > 0 else 'low'} on average for {row['dimension']} = "
            f"{row['label']}, while its bias for the rest is {signed(row['other'])}. The audit's "
            "verdict does not cover the bias.",
            "contrasts",
        )
        for row in records(database, _BIASED, variant["model"], variant["prompt"])
    ]


def _span(values: Iterable[float], show: Format) -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(map(show, (ordered[0], ordered[-1]))))
