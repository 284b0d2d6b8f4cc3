"""Numbers that serve as names: of labels, levels, clusters and images.

`1.0` is `1`, since one blank cell makes pandas write a whole column so. No program pads a number
unasked, so `007` and `7` may be two things, and so may the versions `1.10` and `1.1`.
"""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal

from gaplens.base.errors import for_example
from gaplens.base.iterables import grouped

_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+][0-9]{1,3})?")
# As pandas writes a float, and as R and NumPy do: 1e+05, 1.000000000000000000e+00.
# But 2.000 may be two thousand.
_FLOAT = re.compile(
    r"-?(?![1-9][0-9]{0,2}\.000$)((0|[1-9][0-9]{0,30})\.0*|[0-9](\.[0-9]+)?e\+[0-9]{2})"
)


def number_of(text: str) -> Decimal | None:
    return Decimal(text) if _NUMBER.fullmatch(text) else None


def is_fraction(text: str) -> bool:
    number = number_of(text)
    return number is not None and number != number.to_integral_value()


def plain_whole(text: str) -> str:
    """`7` for `7.0` or `7e+00`. Any text that is not a whole number written as a float stays."""
    is_float = ("." in text or "e+" in text) and _FLOAT.fullmatch(text)
    return str(int(Decimal(text))) if is_float and not is_fraction(text) else text


def name_finder(names: Iterable[str]) -> Callable[[str], str]:
    """A function that gives the one name that is the same number as a text, or else that text."""
    only = {number: each[0] for number, each in _by_number(names).items() if not each[1:]}
    return lambda text: text if (number := number_of(text)) is None else only.get(number, text)


def same_numbers(names: Iterable[str | None]) -> list[list[str]]:
    """Each set of names that are equal as numbers, such as `007` and `7`."""
    return [each for each in _by_number(names).values() if each[1:]]


def same_number_note(kind: str, names: Iterable[str | None]) -> list[str]:
    suspects = [" and ".join(map(repr, each)) for each in same_numbers(names)]
    if not suspects:
        return []
    return [
        f"Some values of {kind} are equal as numbers, and were kept apart, as codes or versions "
        f"would be. If they mean the same, spell them alike.{for_example(suspects)}"
    ]


def _by_number(names: Iterable[str | None]) -> dict[Decimal, list[str]]:
    """A comma counts as a decimal point, unless it may mark thousands."""
    texts = [name for name in sorted(filter(None, set(names))) if not re.search(",[0-9]{3}$", name)]
    return grouped((n, t) for t in texts if (n := number_of(t.replace(",", "."))) is not None)
