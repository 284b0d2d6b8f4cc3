"""`Assessment`: the result of `check`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from gaplens.base.errors import InputError, some
from gaplens.base.formatting import listed
from gaplens.gate import advice, wording
from gaplens.gate.base import CANNOT_TELL, NO_WORSE, WORSE, full_name
from gaplens.gate.check import GATE_COLUMNS
from gaplens.gate.requirements import table
from gaplens.gate.requirements.requirement import Judgement, Requirement
from gaplens.gate.result import Result, described
from gaplens.gate.table import level_lines, whole_lines
from gaplens.warehouse import Database, Record

if TYPE_CHECKING:
    import pandas as pd

_FIGURES = "dimension level label clusters estimate other is_thin_evidence missing_share"
_COLUMNS = [*_FIGURES.split(), *GATE_COLUMNS, "may_hide_failure"]
_VERDICT_WORDS = {
    NO_WORSE: "No worse than required",
    WORSE: "Worse than required",
    CANNOT_TELL: "Cannot tell",
}
_ADD_RESULTS = "Supply the missing results, which the table missing_results lists, and run again."
_ON_ESTIMATES = "The figures were judged without their intervals, so chance may decide the verdict."


@dataclass(frozen=True, repr=False)
class Assessment(Result):
    """The result of `Audit.check`."""

    verdict: str
    """`"no worse"` or `"worse"` than required, or `"cannot tell"`."""
    reason: str
    model: str
    revision: str
    on: str
    """What was judged: `"intervals"` or `"estimates"`."""
    headline: str
    """The verdict, the model's revision, and each level that surely fails."""
    checks: list[dict[str, Any]]
    """One for each requirement and dimension, with its own verdict, reason and levels."""
    notes: list[str]
    advice: str | None
    """Where it cannot tell: the strictest limit that would pass, and how much data is needed."""
    condition: str | None
    """The condition that the photos were under, or None if they were clean."""

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each requirement and level, and for the whole dataset."""
        import pandas as pd

        lines = [*level_lines(self.checks), *whole_lines(self.checks)]
        keys = ["requirement", "metric", "setting", "bound"]
        rows = [{key: check[key] for key in keys} | row for check, row in lines]
        return pd.DataFrame(rows, columns=[*keys, *_COLUMNS, "gate_verdict"])

    def _cells(self) -> list[list[str]]:
        return table.cells(self.checks)

    def _remarks(self) -> list[str]:
        return table.remarks(self.checks)

    @property
    def _verdict_words(self) -> str:
        return _VERDICT_WORDS[self.verdict]


def assessment_of(
    result: Judgement, model: str, database: Database, condition: str | None
) -> Assessment:
    """Raises InputError if any requirement could not be applied to the model."""
    if result.problems:
        lines = (f"{fact}. {remedy}" for fact, remedy in result.problems)
        raise InputError("\n  ".join([f"Cannot check {model} against these requirements:", *lines]))
    checks = result.checks
    notes = [*wording.caveats_on([(database, result.model)], checks), *result.notes]
    if checks[0].is_on_estimates:
        notes.insert(0, _ON_ESTIMATES)
    entries = list(map(described_requirement, checks))
    name = f"{model} ({wording.revision(result.model)}){wording.under(condition)}"
    return Assessment(
        verdict=result.verdict,
        reason=_reason(result),
        headline=_headline(result, name),
        condition=condition,
        checks=entries,
        notes=notes,
        advice=_advice(result, database),
        model=model,
        revision=result.model["revision"],
        on=entries[0]["on"],
    )


def described_requirement(check: Requirement) -> Record:
    """A check as an entry of `Assessment.checks`."""
    for row in [*check.rows, *filter(None, [check.overall])]:
        row["may_hide_failure"] = check.may_hide_failure(row)
    passing = check.passing_limit
    return described(check, _COLUMNS) | {
        "requirement": _short(check),
        "setting": check.setting,
        "bound": check.bound,
        "on": "estimates" if check.is_on_estimates else "intervals",
        "metric_wording": check.metric["wording"],
        "passing_limit": None if passing is None else check.sign * passing,
    }


def _short(check: Requirement) -> str:
    """The requirement for a table's cell, such as `top1 at least 90%`."""
    name = check.metric["metric"]
    if check.max_ratio:
        return f"{name} error ratio at most {check.bound_text}"
    return f"{name} {'at least' if check.setting == 'min' else 'at most'} {check.bound_text}"


def _headline(result: Judgement, model: str) -> str:
    opening = _VERDICT_WORDS[result.verdict]
    if result.verdict == CANNOT_TELL:
        return f"{opening} whether {model} meets the requirements"
    if result.verdict == NO_WORSE:
        where = " in the groups that can be judged" if result.leaves_out_levels else ""
        return f"{opening}: {model} meets the requirements{where}"
    names = some(wording.failing_names(result.checks, full_name))
    return f"{opening}: {model} fails the requirements for {names}"


def _reason(result: Judgement) -> str:
    checks = result.checks
    if len(checks) == 1:
        return checks[0].reason
    if result.verdict == NO_WORSE:
        limits = listed(list(dict.fromkeys(check.subject for check in checks)))
        return f"every group that was judged has {limits}.{wording.left_out(checks)}"
    alike = [check for check in checks if check.verdict == result.verdict]
    text = wording.first_reasons(alike)
    if rest := [check.title for check in alike if check.sentence not in text]:
        text += f" The verdict is the same for {some(rest, 3)}."
    return text[0].lower() + text[1:]


def _advice(result: Judgement, database: Database) -> str | None:
    said = [advice.to_settle(result.checks, database, _passing_limits)]
    if result.verdict == CANNOT_TELL and any(c.is_held_up_by_missing for c in result.checks):
        said.append(_ADD_RESULTS)
    return " ".join(filter(None, said)) or None


def _passing_limits(checks: list[Requirement]) -> str:
    """The flags with which these undecided checks would pass. The last of a flag's checks needs
    the loosest limit."""
    flags = {}
    for check in checks:
        flag = "--max-ratio " if check.max_ratio else f"--{check.setting} {check.metric['metric']}="
        flags[flag] = f"{flag}{check.sign * advice.rounded_up(check.passing_limit or 0):zg}"
    return f"The strictest limit that would pass is {listed(sorted(flags.values()))}."
