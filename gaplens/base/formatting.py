"""Numbers and lists as text, so that the gate, the summary and the report all show them alike.

A `metric` is a row of `model_metrics` as `warehouse.naming.named` returns it.
"""

from collections.abc import Callable, Mapping, Sequence
from math import floor, log10
from typing import Any

Format = Callable[[float], str]
Row = Mapping[str, Any]


def percent(value: float) -> str:
    """A rate with one decimal, or with more if it would otherwise round to 0% or 100%."""
    rare = min(abs(value), abs(1 - value))
    return f"{value:.{-1 - floor(log10(rare)) if 1e-9 < rare < 0.00095 else 1}%}"


def points(value: float) -> str:
    """A signed difference of two rates, in percentage points. Only zero is shown as zero."""
    size = abs(100 * value)
    return _sign(value) + (f"{size:.1g}" if 1e-7 < size < 0.095 else f"{size:.1f}")


def decimal(value: float) -> str:
    """A number with three decimals, or with two significant digits if it is below 0.01."""
    return f"{value:.2g}" if 1e-9 < abs(value) < 0.01 else f"{value:z.3f}"


def signed(value: float) -> str:
    return _sign(value) + decimal(abs(value))


def _sign(value: float) -> str:
    return "" if abs(value) <= 1e-9 else "+" if value > 0 else "-"


def formats(metric: Row) -> tuple[Format, Format]:
    """The functions that format a metric's values, and the differences between them."""
    return (percent, points) if metric["is_percent"] else (decimal, signed)


def sizes(metric: Row) -> Format:
    """The function that formats a gap in this metric. It writes no plus sign."""
    return lambda value: formats(metric)[1](value).removeprefix("+")


def interval(row: Row, show: Format, prefix: str = "") -> str:
    """The confidence interval in the row's columns `PREFIXci_low` and `PREFIXci_high`."""
    low, high = row[f"{prefix}ci_low"], row[f"{prefix}ci_high"]
    return "too few to judge" if low is None else f"{show(low)} to {show(high)}"


def with_interval(row: Row, column: str, show: Format, prefix: str = "") -> str:
    """A column's value and its interval, as in `+1.2 (-1.3 to +4.3)`. Empty if it is null."""
    return "" if row[column] is None else f"{show(row[column])} ({interval(row, show, prefix)})"


def listed(names: Sequence[str], word: str = "and") -> str:
    """All the names, as in `a, b and c`."""
    return f" {word} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
