"""Text laid out for a terminal."""

import textwrap
from collections.abc import Sequence


def wrapped(text: str) -> str:
    return textwrap.fill(text, 100, break_on_hyphens=False)


def aligned(table: Sequence[Sequence[str]]) -> list[str]:
    """The lines of a table, with each column padded to its widest cell."""
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  ".join(map(str.ljust, line, widths)).rstrip() for line in table]
