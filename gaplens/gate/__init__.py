"""The release gate: is the candidate's worst-served level no worse than the baseline's?"""

from gaplens.base.errors import InputError
from gaplens.gate.choosing import (
    chosen_dimension,
    chosen_metric,
    chosen_tolerance,
    metrics_of,
)
from gaplens.gate.pairing import pair_images
from gaplens.gate.verdict import NO_WORSE, Gate, decide
from gaplens.warehouse import Database, Record, records
from gaplens.warehouse.earlier import add_general_views

_WORST = "(worst)"
_RUN_AGAIN = "An earlier gaplens made this warehouse: `gaplens run` gives it every group."


def gate(
    database: Database,
    baseline: str,
    candidate: str,
    dimension: str | None = None,
    metric: str | None = None,
    tolerance: float | None = None,
    baseline_database: Database | None = None,
) -> Gate:
    """Each name is MODEL or MODEL/PROMPT."""
    homes = (baseline_database or database, database)
    is_old = [add_general_views(each) for each in homes]
    if baseline_database and is_old[1]:
        raise InputError(f"Only the baseline can be in a home of format 1.\n{_RUN_AGAIN}")
    try:
        old, new = metrics_of(homes[0], baseline), metrics_of(database, candidate)
        measure, grouping = chosen_metric(old, new, metric), chosen_dimension(homes, dimension)
    except InputError as error:
        raise InputError(f"{error}\n{_RUN_AGAIN}" if is_old[0] else str(error)) from None
    tolerance = chosen_tolerance(database, measure, tolerance)
    result = Gate(NO_WORSE, "the two are the same.", measure, grouping["dimension"], tolerance)
    if baseline_database:
        from gaplens.gate.across import compare_across

        result.pairing = pair_images(*homes, result.dimension)
        rows, is_equal = compare_across(homes, (old, new), result.dimension)
        is_same = is_equal and _revision(homes[0], old) == _revision(database, new)
    else:
        rows, is_same = _comparisons(database, old, new, result.dimension), old == new
    result.rows = [row for row in rows if row["metric"] == measure["metric"]]
    result.rows.sort(key=lambda row: row["level"] == _WORST)
    if not is_same:
        before = next(row for row in old if row["metric"] == measure["metric"])
        result.verdict, result.reason = decide(homes, before, result, grouping)
    return result


def _comparisons(
    database: Database, old: list[Record], new: list[Record], dimension: str
) -> list[Record]:
    return records(
        database,
        "from comparisons where (baseline_model, baseline_prompt, model, prompt, dimension)"
        " = (?, ?, ?, ?, ?)",
        *(each[0][key] for each in (old, new) for key in ("model", "prompt")),
        dimension,
    )


def _revision(database: Database, metrics: list[Record]) -> str:
    return records(database, "from models where model = ?", metrics[0]["model"])[0]["revision"]
