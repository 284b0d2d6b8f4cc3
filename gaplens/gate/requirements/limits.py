"""Finds the mistakes in one entry of `min` or `max`."""

from gaplens.base.directions import PHRASES
from gaplens.warehouse import Record


def mistake_in(setting: str, bound: float, metric: Record) -> tuple[str, str] | None:
    """What is wrong with this limit and how to correct it, or None if nothing is. `metric` is a row
    of `model_metrics`, or of the seed `metrics`."""
    name, direction = metric["metric"], metric["direction"]
    right = "min" if direction == "higher" else "max"
    # A metric that cannot rank models has no better end, so it may have either limit.
    if setting != right and metric["is_comparable"]:
        return (
            f"{setting} does not fit {name}, in which {PHRASES[direction]}",
            f"Give it a {right} instead.",
        )
    if metric["is_rate"] and not 0 <= bound <= 1:
        is_percentage = 1 < bound <= 100
        return (
            f"{name} is a rate from 0 to 1, and its {setting} is {bound:g}",
            f"For {bound:g}%, give {bound / 100:g}." if is_percentage else "Give one such as 0.9.",
        )
    if direction == "zero" and bound < 0:
        return (
            f"the max of {name} is its distance from zero, and cannot be {bound:g}",
            f"Give {-bound:g}.",
        )
    return None
