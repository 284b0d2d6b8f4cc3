"""Operations on whole Arrow columns that pyarrow.compute lacks."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

Column: TypeAlias = pa.Array | pa.ChunkedArray
TEXT = pa.string()
TEXTS = pa.list_(TEXT)


def distinct(column: Column) -> list[Any]:
    """The values that are not null, each once, in the order in which they first appear."""
    return list(pc.unique(column).drop_null().to_pylist())


def count_values(column: Column) -> Counter[Any]:
    """How often each value that is not null occurs."""
    values, counts = pc.value_counts(column.drop_null()).flatten()
    return Counter(dict(zip(values.to_pylist(), counts.to_pylist(), strict=True)))


def map_distinct(
    function: Callable[[Any], object], column: Column, kind: pa.DataType = TEXT
) -> Column:
    """The function's result for each row. It is called once per distinct value. Nulls stay null."""
    values = pc.unique(column).drop_null()
    results = pa.array(list(map(function, values.to_pylist())), kind)
    return results.take(pc.index_in(column, values))


def look_up(column: Column, texts_by_key: Mapping[str, str | None]) -> Column:
    """The text for each row's key, or null if it has none."""
    positions = pc.index_in(column, pa.array(list(texts_by_key), TEXT))
    return pa.array(list(texts_by_key.values()), TEXT).take(positions)


def is_among(column: Column, texts: Collection[str]) -> Column:
    return pc.is_in(column, pa.array(list(texts), TEXT))


def has_items(lists: Column) -> Column:
    return pc.greater(pc.list_value_length(lists), 0)


def distinct_rows(table: pa.Table) -> pa.Table:
    return table.group_by(table.column_names).aggregate([])


def first_row(table: pa.Table) -> dict[str, Any]:
    return dict(table[:1].to_pylist()[0])


def with_columns(table: pa.Table, columns: Mapping[str, Column]) -> pa.Table:
    """The table with these columns added, or put in the place of those of the same names."""
    return pa.table({name: table[name] for name in table.column_names} | dict(columns))


def cells_of(column: pa.ChunkedArray) -> list[Any]:
    """The column as Python values. A float32 becomes 0.1, and not 0.10000000149011612."""
    if pa.types.is_float32(column.type) or pa.types.is_float16(column.type):
        return [float(str(number)) for number in column.to_numpy()]
    if column.type in (pa.string(), pa.large_string()):
        # A long table repeats its ids and labels millions of times, so equal texts are shared.
        texts = column.cast(pa.large_string()).combine_chunks().dictionary_encode("encode")
        return list(map(texts.dictionary.to_pylist().__getitem__, texts.indices.to_numpy()))
    return list(column.to_pylist())
