"""`gaplens compare` and `gaplens check`: CI gates on how a model serves each group."""

from argparse import Namespace
from contextlib import suppress

import gaplens
from gaplens.base.errors import InputError
from gaplens.gate.result import Result


def compare(arguments: Namespace) -> int:
    result = gaplens.open(arguments.home).compare(
        arguments.baseline,
        arguments.candidate,
        by=arguments.by,
        metric=arguments.metric,
        tolerance=arguments.tolerance,
        baseline_home=arguments.baseline_home,
        rule=arguments.rule,
        topic=arguments.topic,
        max_ratio=arguments.max_ratio,
        condition=arguments.condition,
    )
    return _shown(result, arguments.format)


def check(arguments: Namespace) -> int:
    result = gaplens.open(arguments.home).check(
        arguments.model,
        min=_by_metric("--min", arguments.min),
        max=_by_metric("--max", arguments.max),
        max_ratio=arguments.max_ratio,
        by=arguments.by,
        metric=arguments.metric,
        on=arguments.on,
        condition=arguments.condition,
    )
    return _shown(result, arguments.format)


def _by_metric(flag: str, limits: list[tuple[str, float]]) -> dict[str, float]:
    found: dict[str, float] = {}
    for metric, limit in limits:
        if metric in found:
            raise InputError(f"{flag} names {metric} twice. Give each metric one limit.")
        found[metric] = limit
    return found


def _shown(result: Result, form: str) -> int:
    """Prints the result, and returns the exit status."""
    forms = {"text": result.__repr__, "markdown": result.to_markdown, "json": result.to_json}
    with suppress(BrokenPipeError):  # a reader such as `head` must not turn a failure into a pass
        print(forms[form]())
    return result.exit_status
