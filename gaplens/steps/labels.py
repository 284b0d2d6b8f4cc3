"""Finding the catalog's label that a prediction, or a setting, means."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import cache

from gaplens.catalog.files import as_text
from gaplens.catalog.names import clean_topic


def label_finder(topics: Iterable[str]) -> Callable[[object], str]:
    """Gives the label as the catalog spells it, or else the cell's own text, cleaned alike."""
    known = set(topics)
    by_number = {_number(topic): topic for topic in sorted(known, reverse=True)}

    @cache
    def find(text: str) -> str:
        cleaned = clean_topic(text)
        return cleaned if cleaned in known else by_number.get(_number(cleaned), cleaned)

    return lambda cell: find(as_text(cell))


def _number(text: str) -> Decimal | str:
    """`1.0` is `1`: one blank cell makes pandas write a whole column so."""
    return Decimal(text) if re.fullmatch(r"[-+]?[0-9]+(\.[0-9]*)?", text) else text
