"""Finding the catalog's label that a prediction, or a setting, means."""

from collections.abc import Callable, Iterable
from functools import cache

from gaplens.data.files import as_text
from gaplens.data.names import clean_topic
from gaplens.data.numerals import is_fraction, name_finder, same_numbers


def label_finder(topics: Iterable[str], beside: Iterable[object] = ()) -> Callable[[object], str]:
    """A function that gives a cell's label as the catalog spells it, or else its cleaned text.

    Numbers match by value, so `1.10` finds the label `1.1`. But if the cell's own column, `beside`,
    holds both 1.1 and 1.10, they are taken for two versions and must match as text.
    """
    by_number, clean = name_finder(topics), cache(clean_topic)
    twins = same_numbers(clean(as_text(cell)) for cell in beside)
    versions = {text for each in twins for text in each if is_fraction(text)}

    @cache
    def find(text: str) -> str:
        return text if text in versions else by_number(text)

    return lambda cell: find(clean(as_text(cell)))
