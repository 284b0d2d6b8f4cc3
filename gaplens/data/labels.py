"""What only a whole column of labels can tell: one-hot rows, class numbers, a mark for none."""

import re
from collections.abc import Collection, Sequence

from gaplens.base.errors import InputError
from gaplens.data.columns import Table
from gaplens.data.files import as_text
from gaplens.data.layout import task_of
from gaplens.data.names import clean_topic, list_items
from gaplens.data.numerals import is_fraction, number_of

_IS_HOT = {"0": False, "1": True, "false": False, "true": True}


def class_vectors(cells: Sequence[object], separator: str | None) -> list[list[str]] | None:
    """The cells as lists, if each that is not blank has a value from 0 to 1 for every class."""
    vectors, width = [], None
    for cell in cells:
        items = list_items(cell, separator) or []
        if items:
            width = width or len(items)
            if not 1 < len(items) == width or not all(map(_is_share, items)):
                return None
        vectors.append(items)
    return vectors if width else None


def hot_classes(vector: Sequence[str]) -> list[str] | None:
    """None where the values are not all 0 or 1."""
    if not _IS_HOT.keys() >= set(vector):
        return None
    return [str(at) for at, item in enumerate(vector) if _IS_HOT[item]]


def decode_one_hot(tables: Sequence[Table], separator: str | None) -> None:
    """`[0, 1, 0]` becomes the class 1. As a list of labels, it would give every image 0 and 1."""
    tables = [table for table in tables if "topics" in table.positions and not task_of(table)]
    vectors = class_vectors([cell for t in tables for cell in t.values("topics")], separator)
    if vectors is None:
        return
    remaining = iter(vectors)
    for table in tables:
        at, rows = table.positions["topics"], table.sheet.rows
        for i, ((row, cells), vector) in enumerate(zip(rows, remaining, strict=False)):
            if (classes := hot_classes(vector)) is None:
                raise InputError(
                    f"{table.sheet.location}, row {row}: the label {as_text(cells[at])[:40]!r} is "
                    "a probability for each class. Write the name or number of the right class."
                )
            if vector:
                rows[i] = row, [*cells[:at], classes, *cells[at + 1 :]]
    tables[0].sheet.notes.append(
        "Each label is a list of zeros and ones of one length, so it was read as one-hot: the "
        "classes are the places of its ones, counted from 0."
    )


def numbered_classes(tables: Sequence[Table]) -> list[str]:
    """The label that each class number stands for, where the files store that and agree."""
    stored = {tuple(t.sheet.classes.get(t.heading("topics") or "", [])) for t in tables}
    return [clean_topic(name) for name in stored.pop()] if len(stored) == 1 else []


def no_label_note(topics: Collection[str], left_out: object) -> list[str]:
    """Classes of -1 and 1 are usual, and so are scales from -2 to 2. Neither gets the note."""
    negative = [topic for topic in topics if re.fullmatch("-[0-9]+", topic)]
    if len(negative) != 1 or "0" not in topics or any(map(is_fraction, topics)):
        return []
    if isinstance(left_out, list) and negative[0] in map(clean_topic, left_out):
        return []
    return [
        f"The label {negative[0]} beside classes that count from 0 may mean 'no label', but is "
        "audited as a class. If it means none, leave those cells blank, or set "
        f'`subjective_topics = ["{negative[0]}"]` under [dataset].'
    ]


def _is_share(item: str) -> bool:
    return item in _IS_HOT or ((number := number_of(item)) is not None and 0 < number < 1)
