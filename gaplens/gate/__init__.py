"""The release gate: does the candidate serve each group as well as the baseline does?"""

from dataclasses import dataclass
from operator import itemgetter
from typing import TYPE_CHECKING

from gaplens.base.errors import InputError
from gaplens.gate.check import CANNOT_TELL, NO_WORSE, OVERALL, WORSE, WORST, Check
from gaplens.gate.choosing import chosen_checks, metrics_of, with_no_answer
from gaplens.gate.correction import correct_for_all
from gaplens.gate.identical import mark_identical
from gaplens.gate.pairing import Pairing, pair_images
from gaplens.gate.verdict import decide
from gaplens.gate.withheld import NO_ANSWER
from gaplens.warehouse import Database, Record, records
from gaplens.warehouse.earlier import GATE_COLUMNS, add_general_views, has_gate_columns

if TYPE_CHECKING:
    from gaplens.config.gate import Gate

_RUN_AGAIN = "An earlier gaplens made this warehouse: `gaplens run` gives it every group."


@dataclass
class Decision:
    rule: str
    checks: list[Check]
    models: tuple[Record, Record]  # of `models`; the baseline comes first
    pairing: Pairing | None  # where the baseline is in another home
    notes: list[str]

    @property
    def deciding(self) -> Check:
        """The first check with the gravest verdict."""
        return min(self.checks, key=lambda c: [WORSE, CANNOT_TELL, NO_WORSE].index(c.verdict))


def gate(
    homes: tuple[Database, Database], baseline: str, candidate: str, policy: "Gate"
) -> Decision:
    """Each name is MODEL or MODEL/PROMPT. The baseline's home comes first, and may be the other."""
    database, is_across = homes[1], homes[0] is not homes[1]
    is_old = [add_general_views(each) for each in homes]
    rule = policy.rule or ("worst" if is_old[1] else "every")
    if is_across and is_old[1]:
        raise InputError(f"Only the baseline can be in a home of format 1.\n{_RUN_AGAIN}")
    if is_old[1] and (rule == "every" or policy.max_ratio or policy.topic):
        raise InputError(
            f"A home of format 1 takes no --rule every, --max-ratio or --topic.\n{_RUN_AGAIN}"
        )
    try:
        entrants = with_no_answer(metrics_of(homes[0], baseline), metrics_of(database, candidate))
        checks = chosen_checks(homes, entrants, policy)
    except InputError as error:
        raise InputError(f"{error}\n{_RUN_AGAIN}" if is_old[0] else str(error)) from None
    old, new = (
        records(home, "from models where model = ?", metrics[0]["model"])[0]
        for home, metrics in zip(homes, entrants, strict=True)
    )
    result = Decision(rule, checks, (old, new), None, [])
    if is_across:
        result.pairing = pair_images(*homes, [check.dimension for check in checks])
    elif entrants[0] == entrants[1]:
        for check in checks:
            check.is_identical = True
        return result
    is_stored = has_gate_columns(database) or not (rule == "every" or policy.max_ratio)
    has_run = any(metrics[0].get("is_replicate") for metrics in entrants)
    if is_across or policy.topic or has_run or not is_stored:
        rows = _worked_out(homes, entrants, checks)
    else:
        rows = _stored(database, entrants, checks)
        # Without a row that is worse by its ordinary interval, none is by the gate's wider one.
        may_lose = any(row["verdict"] == WORSE for row in rows)
        if may_lose and not (has_gate_columns(database) or is_old[1]):
            rows = _with_gate_columns(rows, _worked_out(homes, entrants, checks))
    if is_old[1]:
        result.notes.append(f"Only the worst level was judged, in one metric. {_RUN_AGAIN}")
    for check in checks:
        _give_rows(check, rows)
    result.checks = [check for check in checks if policy.metric or not _has_no_cases(check)]
    mark_identical(homes, result.checks)
    correct_for_all(result.checks)
    for check in result.checks:
        decide(homes, check, rule)
    return result


def _has_no_cases(check: Check) -> bool:
    """Whether it counts missing results, and neither model has any."""
    whole = check.overall
    is_empty = whole is not None and not (whole["baseline"] or whole["candidate"])
    return check.metric["metric"] == NO_ANSWER and is_empty


def _stored(
    database: Database, entrants: tuple[list[Record], list[Record]], checks: list[Check]
) -> list[Record]:
    rows = records(
        database,
        "from comparisons where (baseline_model, baseline_prompt, model, prompt) = (?, ?, ?, ?)"
        " and metric in ? and dimension in ?",
        *(each[0][key] for each in entrants for key in ("model", "prompt")),
        [check.metric["metric"] for check in checks],
        [OVERALL, *(check.dimension for check in checks)],
    )
    return [
        dict.fromkeys(["topic", "standard_error", "degrees", *GATE_COLUMNS]) | row for row in rows
    ]


def _worked_out(
    homes: tuple[Database, Database],
    entrants: tuple[list[Record], list[Record]],
    checks: list[Check],
) -> list[Record]:
    from gaplens.gate.across import compare_across  # it imports dbt, which takes seconds

    return compare_across(homes, entrants, checks)


def _with_gate_columns(stored: list[Record], worked_out: list[Record]) -> list[Record]:
    """The stored figures stay, so that an earlier release's verdict does."""
    key = itemgetter("metric", "dimension", "level")
    added = {key(row): {name: row[name] for name in GATE_COLUMNS} for row in worked_out}
    return [row | added.get(key(row), {}) for row in stored]


def _give_rows(check: Check, rows: list[Record]) -> None:
    """Each check gets copies, since the correction for all checks changes them."""
    own = [r for r in rows if (r["metric"], r["topic"]) == (check.metric["metric"], check.topic)]
    levels = [dict(row) for row in own if row["dimension"] == check.dimension]
    if worst := [row for row in levels if row["level"] == WORST]:
        check.rows = [row for row in levels if row["level"] != WORST] + worst
    check.overall = next(
        (dict(r) for r in own if r["dimension"] == OVERALL and r["level"] != WORST), None
    )
