"""From paired differences to "no worse", "worse" or "cannot tell"."""

from gaplens.base.errors import some
from gaplens.gate.check import (
    CANNOT_TELL,
    MISSING,
    NO_WORSE,
    OVERALL,
    WHOLE_DATASET,
    WORSE,
    Check,
    name_of,
)
from gaplens.gate.withheld import (
    Shares,
    lacking_in_candidate,
    levels_with_figures,
    levels_without_rows,
    lost_unevenly,
    solid_levels,
)
from gaplens.warehouse import Database, Record, records
from gaplens.warehouse.earlier import is_format_1

_FEW = 0.02  # of a level's images, for a metric that has no bounds


def decide(homes: tuple[Database, Database], check: Check, rule: str) -> tuple[str, str]:
    database, metric, rows = homes[1], check.metric, check.rows
    if not rows:
        return CANNOT_TELL, "too few results remain for any level."
    if is_format_1(database):
        return _judge(check, rule, {}, [])
    is_seeded = bool(records(database, "from metrics where metric = ?", metric["metric"]))
    is_built_in = metric.get("is_built_in", is_seeded)
    is_imported = not (is_built_in or metric["own_sql_digest"])
    missing, expected, absent = lost_unevenly(database, check.dimension), set[str](), []
    may_lack = homes[0] is not database or not is_built_in
    if may_lack:
        missing |= lacking_in_candidate(homes, check)
    if check.is_by_label:
        absent = levels_without_rows(database, check)
        for home, row in zip(homes, (check.before, metric), strict=True):
            expected |= levels_with_figures(home, check, row)
    elif may_lack:
        # An imported blank is no outcome of any model, so there every image counts.
        expected = set().union(*(solid_levels(home, check, is_imported) for home in homes))
    lost = sorted(expected - {row["level"] for row in rows if not row["is_thin_evidence"]})
    # What is unknown of one level cannot excuse a sure loss in another.
    if rule == "every" and (failing := check.sure_losses):
        names = ", ".join(map(name_of, failing))
        verdict, reason = WORSE, f"the whole interval shows {check.too_much} for {names}."
    elif lost:
        return CANNOT_TELL, f"too few results remain for {some(lost)}."
    else:
        verdict, reason = _judge(check, rule, missing, absent)
    [dataset] = records(database, "from dataset_summary")
    if is_imported and (blanks := dataset["images"] - metric["images"]):
        reason += f" Left out, as blank for some model: {blanks:,} of the images."
    return verdict, reason


def _judge(check: Check, rule: str, missing: Shares, absent: list[str]) -> tuple[str, str]:
    *levels, worst = check.rows
    name = check.dimension
    thin = [r["label"] for r in levels if r["is_thin_evidence"] and r["level"] != MISSING]
    thin += absent
    # A thin country cannot be helped, but a thin bin is a choice of cuts, and may hide the loss.
    if worst["is_thin_evidence"] or (thin and check.grouping["is_binned"]):
        return (
            CANNOT_TELL,
            f"too little evidence for an interval in {name}: {some(thin or ['all'])}.",
        )
    if rule == "every":
        deciding = [(row, row) for row in check.judged]
        undecided = [row for row in check.judged if check.row_verdict(row) != NO_WORSE]
        undecided.sort(key=lambda row: -round(check.loss(row)[1], 9))
        verdict = CANNOT_TELL if undecided else NO_WORSE
        everyone = f"every level of {name}, and for " * (name != OVERALL) + WHOLE_DATASET
        whom = some(map(name_of, undecided)) or everyone
    else:
        deciding = [(row, worst) for row in levels if not row["is_thin_evidence"]]
        verdict, whom = check.row_verdict(worst) or CANNOT_TELL, f"the worst level of {name}"
    loss = f"{check.too_much} for {whom}."
    if thin:
        loss += f" Left out as thin evidence: {some(thin)}."
    if verdict == WORSE:
        return WORSE, f"the whole interval shows {loss}"
    if verdict == CANNOT_TELL:
        return CANNOT_TELL, f"the interval neither shows nor rules out {loss}"
    if doubtful := [
        f"{name_of(row)} ({share:.0%})"
        for row, judged_by in deciding
        if (share := missing.get((row["dimension"], row["level"]), 0))
        > _most_missing(check, judged_by)
    ]:
        return CANNOT_TELL, f"the images without a result in {some(doubtful)} could hide {loss}"
    return NO_WORSE, f"the interval rules out {loss}"


def _most_missing(check: Check, row: Record) -> float:
    """The share of a level that may lack a result, given the room by which this row passes."""
    if not check.metric["is_rate"]:
        return _FEW
    room = check.limit - check.loss(row)[1]
    if check.max_ratio:
        room *= 1 - row["baseline"] if check.metric["direction"] == "higher" else row["baseline"]
    # Leaving out a share s of a level can raise its rate by up to s / (1 - s).
    return room / (1 + room)
