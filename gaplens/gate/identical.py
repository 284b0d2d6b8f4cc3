"""Finds the checks in which the two models have exactly the same results. Those pass, however small
the groups are."""

from gaplens.gate.check import OF_MODEL, Check, Homes

_RESULTS = f"""
    select * exclude (model, prompt) from observations
    where {OF_MODEL} and prompt = $prompt and metric = coalesce($metric, metric)
        and ($topic::varchar is null or topic = $topic)
"""
_DIFFERING = """
    with old as (from old_results semi join new_results using (metric, unit_id)),
        new as (from new_results semi join old_results using (metric, unit_id))
    (from old except all from new) union all (from new except all from old) limit 1
"""


def mark_identical(homes: Homes, checks: list[Check]) -> None:
    """Sets `is_identical` where the models agree on every unit that both have, and shrinks those
    checks' intervals to zero loss."""
    known: dict[tuple, bool] = {}
    for check in checks:
        rows = [*check.rows, *filter(None, [check.overall])]
        if not rows or any(abs(row["difference"] or 0) > 1e-12 for row in rows):
            continue
        # Two models can be right on the same images by chance, so a rate needs all metrics equal.
        key = None if check.metric["is_percent"] else check.metric["metric"], check.topic
        if key not in known:
            known[key] = _are_equal(homes, check, *key)
        check.is_identical = known[key]
        for row in rows:
            if not check.is_identical or row["is_thin_evidence"]:
                continue
            row.update(dict.fromkeys(["ci_low", "ci_high", "gate_ci_low", "gate_ci_high"], 0.0))
            if check.metric["is_rate"]:
                row.update(dict.fromkeys(["error_ratio", "ratio_ci_low", "ratio_ci_high"], 1.0))


def _are_equal(homes: Homes, check: Check, metric: str | None, topic: str | None) -> bool:
    """Whether the observations are equal in this metric and topic. None means all that both
    have."""
    for side, home, row in zip(("old", "new"), homes, (check.before, check.metric), strict=True):
        asked = {"model": row["model"], "prompt": row["prompt"], "metric": metric, "topic": topic}
        homes[1].register(f"{side}_results", home.sql(_RESULTS, params=asked).to_arrow_table())
    return not homes[1].sql(_DIFFERING).fetchall()
