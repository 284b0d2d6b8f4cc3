"""The column of labels: each row's topics, one-hot vectors, and classes that the files list."""

from collections.abc import Sequence
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from gaplens.base.errors import InputError
from gaplens.data.arrays import TEXT, TEXTS, with_columns
from gaplens.data.columns import Table, all_values
from gaplens.data.files import ListedClasses, as_text, map_cells
from gaplens.data.names import clean_topic, list_items, split_topics
from gaplens.data.numerals import number_of
from gaplens.data.rows import add_fault

_IS_HOT = {"0": False, "1": True, "false": False, "true": True}


def add_topics(rows: pa.Table, tables: Sequence[Table], separator: str | None) -> pa.Table:
    """Fills in the rows' topics. A row whose list of labels is cut short gets a fault."""
    lists: list[list[str] | None] = []
    for table in tables:
        if table.listed_classes:
            lists += map_cells(_as_one_class, table.column("topics"))
        else:
            lists += map_cells(partial(split_topics, separator=separator), table.values("topics"))
    topics = pa.array(lists, TEXTS)
    if topics.null_count:
        cells = (cell for table in tables for cell in table.column("topics"))
        reasons = [f"the topics {as_text(cell)[:40]!r} are not a whole list" for cell in cells]
        rows = add_fault(rows, topics.is_null(), pa.array(reasons, TEXT))
    return with_columns(rows, {"topics": pc.coalesce(topics, pa.scalar([], TEXTS))})


def _as_one_class(cell: object) -> list[str]:
    """A listed class's name is never split, whatever marks it holds."""
    return [clean_topic(text)] if (text := as_text(cell)) else []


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


def _is_share(item: str) -> bool:
    return item in _IS_HOT or ((number := number_of(item)) is not None and 0 < number < 1)


def hot_classes(vector: Sequence[str]) -> list[str] | None:
    """The positions of the vector's ones, or None if its values are not all 0 or 1."""
    if not _IS_HOT.keys() >= set(vector):
        return None
    return [str(at) for at, item in enumerate(vector) if _IS_HOT[item]]


def decode_one_hot(tables: Sequence[Table], separator: str | None) -> None:
    """Replaces each label such as `[0, 1, 0]` by its class, here 1. Read as a list of labels, it
    would give every image the labels 0 and 1."""
    tables = [table for table in tables if "topics" in table.positions and not table.listed_classes]
    vectors = class_vectors(all_values(tables, "topics"), separator)
    if vectors is None:
        return
    remaining = iter(vectors)
    for table in tables:
        cells = table.sheet.columns[table.positions["topics"]]
        for at, (row, vector) in enumerate(zip(table.row_numbers, remaining, strict=False)):
            if (classes := hot_classes(vector)) is None:
                raise InputError(
                    f"{table.sheet.location}, row {row}: the label {as_text(cells[at])[:40]!r} is "
                    "a probability for each class. Write the name or number of the right class."
                )
            if vector:
                cells[at] = classes
    tables[0].sheet.notes.append(
        "Each label is a list of zeros and ones of one length, so it was read as one-hot: the "
        "classes are the places of its ones, counted from 0."
    )


def numbered_classes(tables: Sequence[Table]) -> list[str]:
    """The label that each class number stands for, where the files store that and agree."""
    stored = {tuple(t.sheet.classes.get(t.heading("topics") or "", [])) for t in tables}
    return [clean_topic(name) for name in stored.pop()] if len(stored) == 1 else []


def listed_classes(tables: Sequence[Table]) -> ListedClasses | None:
    """The classes that the files list, taken together. Their prompt templates must agree."""
    lists = [table.listed_classes for table in tables if table.listed_classes]
    if any(each.templates != lists[0].templates for each in lists):
        raise InputError(
            f"{tables[0].sheet.location} and the catalog's other files have different templates. "
            "Audit each dataset in a home of its own."
        )
    wordings = {topic: text for each in lists for topic, text in each.wordings.items()}
    return ListedClasses(wordings, lists[0].templates) if lists else None
