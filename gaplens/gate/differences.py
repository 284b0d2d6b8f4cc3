"""Finds the paired differences that each check is judged by, as rows of `comparisons`."""

from operator import itemgetter

from gaplens.gate.base import WORSE, WORST
from gaplens.gate.check import GATE_COLUMNS, OVERALL, Check, Homes, ModelMetrics
from gaplens.gate.open_accuracy import stored_name
from gaplens.warehouse import Record, records
from gaplens.warehouse.migration import Feature, lacks

_STORED = """
    select *, null as topic from comparisons
    where (baseline_model, baseline_prompt, model, prompt) = (?, ?, ?, ?)
        and metric in ? and dimension in ?
"""


def add_differences(
    homes: Homes, metrics: ModelMetrics, checks: list[Check], needs_gate_intervals: bool
) -> None:
    """Sets each check's `rows` and `overall`. They are copies, since later steps change them."""
    rows = _differences(homes, metrics, checks, needs_gate_intervals)
    for check in checks:
        series = check.metric["metric"], check.topic
        own = [row for row in rows if (row["metric"], row["topic"]) == series]
        levels = [dict(row) for row in own if row["dimension"] == check.dimension]
        if worst := [row for row in levels if row["level"] == WORST]:
            check.rows = [row for row in levels if row["level"] != WORST] + worst
        check.overall = next(
            (dict(r) for r in own if r["dimension"] == OVERALL and r["level"] != WORST), None
        )


def _differences(
    homes: Homes, metrics: ModelMetrics, checks: list[Check], needs_gate_intervals: bool
) -> list[Record]:
    """The warehouse's own rows if it has them, since computing them takes longer."""
    database = homes[1]
    lacks_intervals = lacks(database, Feature.GATE_INTERVALS)
    if (
        homes[0] is not database
        or any(check.topic is not None for check in checks)
        or any(stored_name(check.before) != check.metric["metric"] for check in checks)
        or any(rows[0]["is_replicate"] for rows in metrics)
        or (lacks_intervals and needs_gate_intervals)
    ):
        return _recomputed(homes, metrics, checks)
    variants = (rows[0][key] for rows in metrics for key in ("model", "prompt"))
    names, dimensions = [c.metric["metric"] for c in checks], [c.dimension for c in checks]
    stored = records(database, _STORED, *variants, names, [OVERALL, *dimensions])
    # The output names each significant loss, which takes the gate's intervals. They are wider than
    # the ordinary ones, so they can only show a loss where those do.
    may_lose = any(row["verdict"] == WORSE for row in stored)
    if may_lose and lacks_intervals and not lacks(database, Feature.ALL_GROUPS):
        # Only the gate's columns are added. The stored figures stay, and so does their verdict.
        key, rows = itemgetter("metric", "dimension", "level"), _recomputed(homes, metrics, checks)
        added = {key(row): {name: row[name] for name in GATE_COLUMNS} for row in rows}
        return [row | added.get(key(row), {}) for row in stored]
    return stored


def _recomputed(homes: Homes, metrics: ModelMetrics, checks: list[Check]) -> list[Record]:
    from gaplens.gate.recompute import recompute  # slow to import, and seldom needed

    return recompute(homes, metrics, checks)
