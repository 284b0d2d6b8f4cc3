"""The reference answers in a catalog's cells. Unlike labels, they are kept as they were typed."""

import ast
import json
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain

from gaplens.data.files import as_text, map_cells
from gaplens.data.names import list_parts

# Anything else is one reference, even if it is in brackets, as the point `(1, 2)` is.
_LIST_STARTS = ("[", "array([", "('", '("', "{'", '{"')
_NO_SEPARATOR = "\0"


def references_of(
    columns: Iterable[Sequence[object]], separator: str | None
) -> list[list[str] | None]:
    """Each row's distinct references from all these columns, or None if one of its cells is a
    broken list."""
    by_column = [map_cells(partial(_in_cell, separator=separator), cells) for cells in columns]
    return list(map(_joined, zip(*by_column, strict=True))) if by_column[1:] else by_column[0]


def _joined(lists: Sequence[list[str] | None]) -> list[str] | None:
    return None if None in lists else sorted(set(chain(*filter(None, lists))))


def _in_cell(cell: object, separator: str | None) -> list[str] | None:
    if not isinstance(cell, str):
        return _in_value(cell)
    if not (text := cell.strip()).startswith(_LIST_STARTS):
        return _in_value(text.split(separator) if separator else text)
    parsed = _parsed(text)
    return None if parsed is None else _in_value(parsed)


def _parsed(text: str) -> object:
    """A list as JSON, Python, NumPy or a database writes it, or None if it is broken."""
    try:
        return json.loads(text, parse_float=str)  # the version 1.10 must not become 1.1
    except (ValueError, RecursionError):
        if not text.lstrip("[ ").startswith(("{'", '{"')):
            return list_parts(text, _NO_SEPARATOR)
    try:
        value = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError):
        return None
    return list(value) if isinstance(value, set) else value


def _in_value(value: object) -> list[str] | None:
    """VQAv2 and VizWiz give each reference as a record, with its text under `answer`."""
    if isinstance(value, dict):
        return _in_value(value["answer"]) if "answer" in value else None
    if not isinstance(value, list):
        return [text] if (text := as_text(value)) else []
    try:
        return sorted(set(map(str.strip, value)) - {""})
    except TypeError:  # not every item is text
        return _joined(list(map(_in_value, value)))
