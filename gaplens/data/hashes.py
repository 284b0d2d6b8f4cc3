"""Hashes of the catalog's rows, computed on whole columns."""

import hashlib
import json
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from gaplens.data.arrays import Column, has_items, map_distinct
from gaplens.data.rows import value_columns

_TEXT = pa.large_string()  # all rows together may pass the 2 GB that an ordinary string holds


def content_hash(rows: pa.Table, more_lines: Sequence[str] = ()) -> str:
    """The SHA-256 of the rows' values as sorted lines of JSON, followed by `more_lines`.

    This hash is published, so the text that it is taken of must never change.
    """
    values = {name: _as_json(rows[name]) for name in value_columns(rows)}
    # Unknown topics are written only in the rows that have some.
    has_unknown = has_items(rows["unknown_topics"])
    values["unknown_topics"] = pc.if_else(has_unknown, values["unknown_topics"], None)
    separator = pa.scalar(", ", _TEXT)
    lines = pc.binary_join_element_wise(*values.values(), separator, null_handling="skip")
    lines = _in_brackets(lines).combine_chunks().sort()
    return _hash_lines(pa.concat_arrays([lines, pa.array(more_lines, _TEXT)]))


def rows_hash(rows: pa.Table) -> str:
    """A hash of the rows' order, their photos, and the reasons for which any are left out."""
    names = ["image_id", "file", "file_row", "photo", "fault", "is_outside_sample", "exclusion"]
    columns = (column.cast(_TEXT) for column in rows.select(names).flatten().columns)
    separator = pa.scalar("\0", _TEXT)
    lines = pc.binary_join_element_wise(*columns, separator, null_handling="replace")
    return _hash_lines(lines.combine_chunks())


def _as_json(column: pa.ChunkedArray) -> Column:
    """Each value as `json.dumps` writes it."""
    if not pa.types.is_list(column.type):
        return map_distinct(json.dumps, column, _TEXT).fill_null("null")
    lists = column.combine_chunks()
    items = pa.ListArray.from_arrays(lists.offsets, _as_json(lists.values))
    return _in_brackets(pc.binary_join(items, pa.scalar(", ", _TEXT)))


def _in_brackets(texts: Column) -> Column:
    opening, closing, nothing = (pa.scalar(text, _TEXT) for text in ("[", "]", ""))
    return pc.binary_join_element_wise(opening, texts, closing, nothing)


def _hash_lines(lines: pa.Array) -> str:
    as_one_list = pa.ListArray.from_arrays([0, len(lines)], lines)
    [text] = pc.binary_join(as_one_list, pa.scalar("\n", _TEXT))
    return hashlib.sha256(text.as_buffer()).hexdigest()
