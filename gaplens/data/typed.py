"""Typed Arrow columns as a Sheet's cells."""

from typing import Any

import pyarrow as pa


def cells_of(column: pa.ChunkedArray) -> list[Any]:
    """The column as Python values. A float32 becomes 0.1, and not 0.10000000149011612."""
    if pa.types.is_float32(column.type) or pa.types.is_float16(column.type):
        return [float(str(number)) for number in column.to_numpy()]
    if column.type in (pa.string(), pa.large_string()):
        # A long table repeats its ids and labels millions of times, so equal texts are shared.
        texts = column.cast(pa.large_string()).combine_chunks().dictionary_encode("encode")
        return list(map(texts.dictionary.to_pylist().__getitem__, texts.indices.to_numpy()))
    return list(column.to_pylist())


def category_orders(table: pa.Table) -> dict[str, list[Any]]:
    """For each column of ordered categories, the categories in their order."""
    return {
        name: column.combine_chunks().dictionary.to_pylist()
        for name, column in zip(table.column_names, table.columns, strict=True)
        if pa.types.is_dictionary(column.type) and column.type.ordered
    }
