"""The release gate: does the candidate serve each group as well as the baseline does?"""

from dataclasses import dataclass
from operator import itemgetter
from typing import TYPE_CHECKING

from gaplens.base.errors import InputError
from gaplens.gate.check import CANNOT_TELL, NO_WORSE, OVERALL, WORSE, WORST, Check
from gaplens.gate.choosing import chosen_checks, metrics_of
from gaplens.gate.pairing import Pairing, pair_images
from gaplens.gate.verdict import decide
from gaplens.warehouse import Database, Record, records
from gaplens.warehouse.earlier import GATE_COLUMNS, add_general_views, has_gate_columns

if TYPE_CHECKING:
    from gaplens.sections.gate import Gate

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
    database, is_across, rule = homes[1], homes[0] is not homes[1], policy.rule or "worst"
    is_old = [add_general_views(each) for each in homes]
    if is_across and is_old[1]:
        raise InputError(f"Only the baseline can be in a home of format 1.\n{_RUN_AGAIN}")
    if is_old[1] and (rule == "every" or policy.max_ratio or policy.topic):
        raise InputError(
            f"A home of format 1 takes no --rule every, --max-ratio or --topic.\n{_RUN_AGAIN}"
        )
    try:
        entrants = metrics_of(homes[0], baseline), metrics_of(database, candidate)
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
        return result
    is_stored = has_gate_columns(database) or not (rule == "every" or policy.max_ratio)
    has_run = any(metrics[0].get("is_replicate") for metrics in entrants)
    if is_across or policy.topic or has_run or not is_stored:
        rows, is_equal = _worked_out(homes, entrants, checks)
        is_same = is_across and is_equal and old["revision"] == new["revision"]
    else:
        rows, is_same = _stored(database, entrants, checks), False
        # Without a row that is worse by its ordinary interval, none is by the gate's wider one.
        if not has_gate_columns(database) and any(row["verdict"] == WORSE for row in rows):
            if is_old[1]:
                result.notes.append(f"No level was tested for a loss of its own. {_RUN_AGAIN}")
            else:
                rows = _with_gate_columns(rows, _worked_out(homes, entrants, checks)[0])
    for check in checks:
        _give_rows(check, rows)
        if not is_same:
            check.verdict, check.reason = decide(homes, check, rule)
    return result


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
    return [dict.fromkeys(["topic", *GATE_COLUMNS]) | row for row in rows]


def _worked_out(
    homes: tuple[Database, Database],
    entrants: tuple[list[Record], list[Record]],
    checks: list[Check],
) -> tuple[list[Record], bool]:
    from gaplens.gate.across import compare_across  # it imports dbt, which takes seconds

    return compare_across(homes, entrants, checks)


def _with_gate_columns(stored: list[Record], worked_out: list[Record]) -> list[Record]:
    """The stored figures stay, so that an earlier release's verdict does."""
    key = itemgetter("metric", "dimension", "level")
    added = {key(row): {name: row[name] for name in GATE_COLUMNS} for row in worked_out}
    return [row | added.get(key(row), {}) for row in stored]


def _give_rows(check: Check, rows: list[Record]) -> None:
    own = [r for r in rows if (r["metric"], r["topic"]) == (check.metric["metric"], check.topic)]
    levels = [row for row in own if row["dimension"] == check.dimension]
    if worst := [row for row in levels if row["level"] == WORST]:
        check.rows = [row for row in levels if row["level"] != WORST] + worst
    check.overall = next(
        (r for r in own if r["dimension"] == OVERALL and r["level"] != WORST), None
    )
