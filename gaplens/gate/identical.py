"""Whether two models gave the very same results. No interval is needed to pass those."""

from gaplens.gate.check import Check
from gaplens.warehouse import Database, identifier

_RESULTS = """
    select {columns} from observations
    where (model = $1 or model in (select run from replicates where model = $1))
        and prompt = $2 and metric = coalesce($3, metric) and ($4::varchar is null or topic = $4)
"""
_DIFFERING = """
    with old as (from old_results semi join new_results using (metric, unit_id)),
        new as (from new_results semi join old_results using (metric, unit_id))
    (from old except all from new) union all (from new except all from old) limit 1
"""


def mark_identical(homes: tuple[Database, Database], checks: list[Check]) -> None:
    """On the units that both have. Such a check's intervals then allow no loss."""
    known: dict[tuple, bool] = {}
    for check in checks:
        rows = [*check.rows, *filter(None, [check.overall])]
        if not rows or any(abs(row["difference"] or 0) > 1e-12 for row in rows):
            continue
        # Two models can be right on the same images by chance, so then all else must agree too.
        key = None if check.metric["is_percent"] else check.metric["metric"], check.topic
        if key not in known:
            known[key] = _are_equal(homes, check, *key)
        check.is_identical = known[key]
        for row in (row for row in rows if known[key] and not row["is_thin_evidence"]):
            row.update(dict.fromkeys(["ci_low", "ci_high", "gate_ci_low", "gate_ci_high"], 0.0))
            if check.metric["is_rate"]:
                row.update(dict.fromkeys(["error_ratio", "ratio_ci_low", "ratio_ci_high"], 1.0))


def _are_equal(
    homes: tuple[Database, Database], check: Check, metric: str | None, topic: str | None
) -> bool:
    """None takes every metric, or every topic, that both have."""
    # An earlier release's warehouse has fewer columns.
    old, new = (set(home.table("observations").columns) for home in homes)
    query = _RESULTS.format(columns=", ".join(map(identifier, old & new - {"model", "prompt"})))
    for side, home, row in zip(("old", "new"), homes, (check.before, check.metric), strict=True):
        asked = [row["model"], row["prompt"], metric, topic]
        homes[1].register(f"{side}_results", home.sql(query, params=asked).to_arrow_table())
    return not homes[1].sql(_DIFFERING).fetchall()
