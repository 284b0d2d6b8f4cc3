"""Reads the figures that a requirement is judged by, from `estimates` and `contrasts`."""

from gaplens.gate.base import MISSING, critical, is_whole
from gaplens.gate.check import OF_MODEL, OVERALL
from gaplens.gate.correction import STORED_TAIL
from gaplens.gate.requirements.requirement import Requirement
from gaplens.warehouse import Database, Record, records
from gaplens.warehouse.lookups import summary

_ESTIMATES = """
    select
        dimension, level, levels.label, observations, estimates.clusters, estimate, ci_low, ci_high,
        ci_low is null as is_thin_evidence
    from estimates inner join levels using (dimension, level)
    where (model, prompt, metric) = ($model, $prompt, $metric) and dimension in $dimensions
        and estimate is not null
    order by levels.position
"""
# The rows of a rate that is zero for every image. Each cluster counts as one trial.
_ZEROS = """
    select
        dimension, level, label, images as observations, clusters, 0.0::double as estimate,
        clusters < (select min_households from dataset_summary) as is_thin_evidence
    from levels where dimension in $dimensions order by position
"""
# The mean sampling weight of each level's units that count in a metric. `observations` may not
# have the metric, or its units may not be images, and all the level's images then stand in.
_MEAN_WEIGHTS = f"""
    select dimension, level, coalesce(avg(own.weight), avg(sample_weight)) as mean_weight
    from image_groups inner join images using (image_id)
    left join (
        select unit_id as image_id, avg(sample_weight) as weight from observations
        where {OF_MODEL} and (prompt, metric) = ($prompt, $metric) group by all
    ) as own using (image_id)
    where dimension in $dimensions group by all
"""
_CONTRASTS = """
    select
        level, estimate, other, other_clusters, tests, is_thin_evidence, ratio as error_ratio,
        ratio_ci_low, ratio_ci_high
    from contrasts
    where (model, prompt, metric, dimension) = ($model, $prompt, $metric, $dimension)
        and topic is null and against = '(rest)'
"""
_UNSET = {
    **dict.fromkeys(["gate_ci_low", "gate_ci_high", "other", "error_ratio"]),
    **dict.fromkeys(["ratio_ci_low", "ratio_ci_high"]),
    "is_rest_thin": False,
}


def add_figures(database: Database, check: Requirement) -> None:
    """Sets the check's `rows` and `overall`. Each is a row of `estimates`, with the `trials` that a
    rate is worth and the `mean_weight` of its units."""
    dimensions = [check.dimension, OVERALL]
    if check.metric.get("is_always_zero"):
        rows = list(map(_with_interval_of_zero, records(database, _ZEROS, dimensions=dimensions)))
    else:
        rows = records(database, _ESTIMATES, **_series(check), dimensions=dimensions)
    weights = {}
    if summary(database)["weight_column"]:
        found = records(database, _MEAN_WEIGHTS, **_series(check), dimensions=dimensions)
        weights = {(each["dimension"], each["level"]): each["mean_weight"] for each in found}
    for row in rows:
        row["mean_weight"] = weights.get((row["dimension"], row["level"]), 1)
        row |= _UNSET | {"trials": _trials(row) if check.metric["is_rate"] else None}
        if check.metric["direction"] == "zero" and not check.max_ratio:
            _as_distance(row)
    check.rows = [row for row in rows if row["dimension"] == check.dimension]
    check.overall = next(filter(is_whole, rows), None)


def add_ratios(database: Database, check: Requirement) -> None:
    """Gives each row the rest's figure in `other`, and its ratio of errors with the interval of
    `contrasts`. The whole dataset has no rest, so its row is removed."""
    rows, whole = check.rows, check.overall
    check.rows, check.overall = [], None
    if len(rows) < 2 or not whole:
        return
    found = records(database, _CONTRASTS, **_series(check), dimension=check.dimension)
    contrasts = {row["level"]: row for row in found}
    known = [row for row in rows if row["level"] != MISSING]
    if len(known) > 1 and not contrasts:
        return
    for row in rows:
        if row["level"] == MISSING:
            contrast = _against_all_known(check, row, known, whole)
            is_small = contrast["other_clusters"] < summary(database)["min_households"]
            contrast["is_thin_evidence"] = row["is_thin_evidence"] or is_small
        elif not (contrast := contrasts.get(row["level"], {})):
            check.absent.levels.append(row["label"])
            continue
        is_rest_thin = contrast["is_thin_evidence"] and not row["is_thin_evidence"]
        check.rows.append(row | contrast | {"is_rest_thin": is_rest_thin})


def _series(check: Requirement) -> Record:
    return {key: check.metric[key] for key in ("model", "prompt", "metric")}


def _trials(row: Record) -> float:
    """The number of independent trials that a rate is worth, found by inverting Wilson's interval.
    A level without an interval counts each cluster as one."""
    bound = row["ci_low" if row["estimate"] > 0.5 else "ci_high"]
    if bound is None or bound == row["estimate"]:
        return row["clusters"]
    t = critical(STORED_TAIL, row["clusters"] - 1)
    return t**2 * bound * (1 - bound) / (row["estimate"] - bound) ** 2


def _with_interval_of_zero(row: Record) -> Record:
    """Adds Wilson's interval for an event that was never seen."""
    if row["is_thin_evidence"]:
        return row | {"ci_low": None, "ci_high": None}
    square = critical(STORED_TAIL, row["clusters"] - 1) ** 2
    return row | {"ci_low": 0.0, "ci_high": square / (row["clusters"] + square)}


def _as_distance(row: Record) -> None:
    """Mirrors a negative figure and its interval, so that the figure is a distance from zero."""
    if row["estimate"] < 0:
        row["estimate"] *= -1
        if not row["is_thin_evidence"]:
            row["ci_low"], row["ci_high"] = -row["ci_high"], -row["ci_low"]


def _against_all_known(
    check: Requirement, missing: Record, known: list[Record], whole: Record
) -> Record:
    """A contrast for `(missing)`, which has none in `contrasts`. Its rest is the other levels'
    figures, averaged by their weights, and is worth no more trials than the whole dataset."""
    total = sum(row["observations"] * row["mean_weight"] for row in known)
    shares = [(row["observations"] * row["mean_weight"] / total, row) for row in known]
    trials = 1 / sum(share**2 / row["trials"] for share, row in shares)
    other = sum(share * row["estimate"] for share, row in shares)
    has_errors = round(check.errors(other), 12) > 0
    return {
        "other": other,
        "error_ratio": check.error_ratio(missing["estimate"], other) if has_errors else None,
        "other_trials": min(trials, whole["trials"]),
        "other_clusters": min(sum(row["clusters"] for row in known), whole["clusters"]),
    }
