"""From paired differences to "no worse", "worse" or "cannot tell"."""

from dataclasses import dataclass, field

from gaplens.base.errors import some
from gaplens.gate.pairing import Pairing
from gaplens.gate.withheld import lacking_in_candidate, lost_unevenly, solid_levels
from gaplens.warehouse import Database, Record, records
from gaplens.warehouse.earlier import is_format_1

NO_WORSE, WORSE, CANNOT_TELL = "no worse", "worse", "cannot tell"
_FEW = 0.02  # of a level's images, for a metric that has no bounds


@dataclass
class Gate:
    verdict: str
    reason: str
    metric: Record  # of `model_metrics`
    dimension: str
    tolerance: float
    rows: list[Record] = field(default_factory=list)  # of `comparisons`; the worst comes last
    pairing: Pairing | None = None  # where the baseline is in another home


def decide(
    homes: tuple[Database, Database], baseline: Record, result: Gate, dimension: Record
) -> tuple[str, str]:
    """`baseline` is that model's row of `model_metrics`."""
    database, metric, rows = homes[1], result.metric, result.rows
    if not rows:
        return CANNOT_TELL, "too few results remain for any level."
    if is_format_1(database):
        return _judge(rows, metric, dimension, result.tolerance, {})
    is_built_in = bool(records(database, "from metrics where metric = ?", metric["metric"]))
    is_imported = not (is_built_in or metric["own_sql_digest"])
    missing, lost = lost_unevenly(database, result.dimension), []
    if result.pairing or not is_built_in:
        missing |= lacking_in_candidate(homes, (baseline, metric), result.dimension)
        # An imported blank is no outcome of any model, so there every image counts.
        among = None if is_imported else metric["metric"]
        expected = set().union(*(solid_levels(home, result.dimension, among) for home in homes))
        lost = sorted(expected - {row["level"] for row in rows if not row["is_thin_evidence"]})
    if lost:
        return CANNOT_TELL, f"too few results remain for {some(lost)}."
    verdict, reason = _judge(rows, metric, dimension, result.tolerance, missing)
    [dataset] = records(database, "from dataset_summary")
    if is_imported and (blanks := dataset["images"] - metric["images"]):
        reason += f" Left out, as blank for some model: {blanks:,} of the images."
    return verdict, reason


def _judge(
    rows: list[Record],
    metric: Record,
    dimension: Record,
    tolerance: float,
    missing: dict[str, float],
) -> tuple[str, str]:
    """`missing` is each level's share of images without a result."""
    *levels, worst = rows
    name = dimension["dimension"]
    thin = [r["label"] for r in levels if r["is_thin_evidence"] and r["level"] != "(missing)"]
    # A thin country cannot be helped, but a thin bin is a choice of cuts, and may hide the loss.
    if worst["is_thin_evidence"] or (thin and dimension["is_binned"]):
        return (
            CANNOT_TELL,
            f"too little evidence for an interval in {name}: {some(thin or ['all'])}.",
        )
    least, most = worst["ci_low"], worst["ci_high"]
    if metric["direction"] == "lower":
        least, most = -most, -least
    loss = (
        f"a loss of more than {tolerance:g} in {metric['wording']} for the worst level of {name}."
    )
    if thin:
        loss += f" Left out as thin evidence: {some(thin)}."
    if least >= -tolerance:
        # Leaving out a share s of a level can raise its rate by up to s / (1 - s).
        room = least + tolerance
        most_missing = room / (1 + room) if metric["is_rate"] else _FEW
        if doubtful := [
            f"{row['label']} ({missing[row['level']]:.0%})"
            for row in levels
            if missing.get(row["level"], 0) > most_missing and not row["is_thin_evidence"]
        ]:
            return CANNOT_TELL, f"the images without a result in {some(doubtful)} could hide {loss}"
        return NO_WORSE, f"the interval rules out {loss}"
    if most < -tolerance:
        return WORSE, f"the whole interval shows {loss}"
    return CANNOT_TELL, f"the interval neither shows nor rules out {loss}"
