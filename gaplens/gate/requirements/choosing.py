"""Turns the settings of `check` into a `Requirement` for each limit and dimension."""

from typing import TYPE_CHECKING

from gaplens.base.errors import suggest
from gaplens.base.formatting import listed
from gaplens.gate.base import RUN_AGAIN
from gaplens.gate.check import NO_ANSWER
from gaplens.gate.choosing import chosen_dimensions
from gaplens.gate.directions import is_assumed, require_stated_directions
from gaplens.gate.open_accuracy import OPEN_TOP1, TOP1, hides_errors
from gaplens.gate.requirements.limits import mistake_in
from gaplens.gate.requirements.requirement import Judgement, Requirement
from gaplens.tasks.recorded import task_of
from gaplens.warehouse import Database, Record
from gaplens.warehouse.migration import Feature, lacks
from gaplens.warehouse.naming import in_dimension, named

if TYPE_CHECKING:
    from gaplens.config import Requirements

Limit = tuple[str, float, Record]  # a setting, its number, and a row of `model_metrics`


def add_requirements(
    database: Database, metrics: list[Record], policy: "Requirements", result: Judgement
) -> None:
    """Adds the checks to `result`, and a problem for each limit that does not fit these metrics."""
    known = {row["metric"]: row for row in named(database, metrics, task_of(database).label_noun)}
    is_old = lacks(database, Feature.CORRECTED_FINDINGS)  # it did not count the missing results
    if not is_old:
        known.setdefault(NO_ANSWER, _all_answered(known[metrics[0]["metric"]]))
    for name in dict.fromkeys([*(name for _, name, _ in policy.limits), *(policy.metric or [])]):
        if name not in known:
            fact = f"{result.model['model']} has no metric {name!r}"
            remedy = suggest(name, known) + (f" {RUN_AGAIN}" if is_old else "")
            result.problems.append((fact, remedy))
    limits = [*_bounds(database, known, policy, result), *_ratios(database, known, policy, result)]
    minimums = {metric["metric"]: bound for setting, bound, metric in limits if setting == "min"}
    if TOP1 in minimums and OPEN_TOP1 not in minimums and hides_errors(database, metrics):
        limits.append(("min", minimums[TOP1], known[OPEN_TOP1]))
        result.notes.append(
            f"{result.model['model']} has classes that are no label, and top1 does not count them "
            "as errors. So the minimum also applies to open_top1, unless you give that its own."
        )
    for setting, bound, metric in limits:
        # The rate of no answer may have no estimates, but every image has it.
        series = metrics[0] if metric["metric"] == NO_ANSWER else metric
        result.checks += [
            Requirement(
                metric=in_dimension(metric, grouping["dimension"]),
                grouping=grouping,
                max_ratio=bound if setting == "max_ratio" else None,
                setting=setting,
                bound=bound,
                is_on_estimates=policy.on == "estimates",
            )
            for grouping in chosen_dimensions(database, policy.by, [(database, series)])
        ]


def drop_inapplicable(result: Judgement) -> None:
    """Removes each check that has no level to judge, for another reason than missing results. That
    gets a note, or is a problem if it leaves a limit with no check at all."""

    def setting_of(check: Requirement) -> str:
        return (
            "max_ratio" if check.max_ratio else f"the {check.setting} of {check.metric['metric']}"
        )

    dropped = [check for check in result.checks if not (check.rows or check.absent.lost)]
    result.checks = [check for check in result.checks if check.rows or check.absent.lost]
    applied = set(map(setting_of, result.checks))
    for setting in dict.fromkeys(map(setting_of, dropped)):
        own = [check for check in dropped if setting_of(check) == setting]
        why = "fewer than two levels have a figure" if own[0].max_ratio else "no level has a figure"
        if setting in applied:
            result.notes += [f"Not judged by {c.dimension}, where {why}: {c.subject}." for c in own]
        else:
            by = listed(list(dict.fromkeys(check.dimension for check in own)), "or")
            fact = f"{setting} cannot be applied by {by}, where {why}"
            result.problems.append((fact, "Choose another dimension with --by."))


def _all_answered(lead: Record) -> Record:
    """The rate of no answer, for an audit that does not store it because no result is missing."""
    wording = "rate of no answer"
    return lead | {
        **{"metric": NO_ANSWER, "wording": wording, "wordings": {}, "direction": "lower"},
        **dict.fromkeys(["is_rate", "is_percent", "is_built_in", "is_comparable"], True),
        **dict.fromkeys(["is_lead", "is_judged", "moves_with_prevalence"], False),
        **{"unit": "image", "aggregation": "mean", "positive": None, "is_always_zero": True},
    }


def _bounds(
    database: Database, known: dict[str, Record], policy: "Requirements", result: Judgement
) -> list[Limit]:
    """The entries of `min` and `max` that fit their metrics."""
    found = []
    for setting, name, bound in policy.limits:
        if not (metric := known.get(name)):
            continue
        if setting == "max" and is_assumed(database, metric):  # the limit states the direction
            metric = metric | {"direction": "lower"}
        if mistake := mistake_in(setting, bound, metric):
            result.problems.append(mistake)
        else:
            found.append((setting, bound, metric))
    return found


def _ratios(
    database: Database, known: dict[str, Record], policy: "Requirements", result: Judgement
) -> list[Limit]:
    """`max_ratio` for each named metric, or else for each judged one, that is a rate of errors. A
    named metric that gets no limit at all is a problem."""
    # Few models lack results in every level, and without that a ratio has no upper bound.
    judged = [n for n, m in known.items() if (m["is_lead"] or m["is_judged"]) and n != NO_ANSWER]
    asked = [name for name in dict.fromkeys(policy.metric or judged) if name in known]
    rates = [name for name in asked if known[name]["is_rate"] and known[name]["is_comparable"]]
    others = [name for name in asked if name not in rates]
    bounded = {name for _, name, _ in policy.limits}
    unbounded = [name for name in asked if policy.metric and name not in bounded]
    if not policy.max_ratio:
        if unbounded:
            fact = f"no requirement is on {listed(unbounded, 'or')}"
            result.problems.append((fact, "Give each metric that you name a min or a max."))
        return []
    if unfit := [name for name in others if name in unbounded or not (rates or policy.metric)]:
        fact = f"a maximum ratio is only for rates of errors, which rules out {listed(unfit)}"
        result.problems.append((fact, "Give a min or a max instead."))
    elif others:
        result.notes.append(f"No ratio was judged in {listed(others)}: it is only for rates.")
    if rates and lacks(database, Feature.GATE_INTERVALS):
        result.problems.append(("this warehouse has no ratios of errors", RUN_AGAIN))
        return []
    require_stated_directions(database, [known[name] for name in rates])
    return [("max_ratio", policy.max_ratio, known[name]) for name in rates]
