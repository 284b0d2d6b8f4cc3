"""Each row's value on each axis, and the checks on them."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from gaplens.base.errors import InputError, counted, for_example
from gaplens.config.groups import MAX_LEVELS
from gaplens.data.arrays import (
    TEXT,
    Column,
    distinct,
    distinct_rows,
    first_row,
    is_among,
    with_columns,
)
from gaplens.data.columns import Table, all_names
from gaplens.data.files import as_text
from gaplens.data.grouping import Axis, Grouping
from gaplens.data.names import tidy
from gaplens.data.numbers import read_ranked
from gaplens.data.numerals import name_finder, plain_whole
from gaplens.data.rows import position_of, text_column, without_faults

# In a column of more rows than this, values that all differ are ids, not groups.
_FEW_ROWS = 30


def add_levels(
    rows: pa.Table,
    catalog: Sequence[Table],
    joined: Mapping[str, Table],
    grouping: Grouping,
    decimal: str | None,
    notes: list[str],
) -> pa.Table:
    """Adds a column for each of the user's own axes. A blank is null, as is text among numbers.
    `joined` has a table for each axis that comes from a file of its own."""
    columns = {}
    for name, axis in grouping.own_axes.items():
        tables = [joined[name]] if name in joined else catalog
        if axis.group.bins:
            values, unread = _read_numbers(tables, axis, decimal)
            if not grouping.built_in_bins(tables[0], axis.role):  # that has a note of its own
                notes += _check_unread(rows, axis.group.column or name, values, unread)
        else:
            values = text_column(tables, axis.role)
        columns[grouping.column_of(name)] = values
    return with_columns(rows, columns)


def _read_numbers(
    tables: Sequence[Table], axis: Axis, decimal: str | None
) -> tuple[Column, Column]:
    """Each row's number, and its text if that is neither a number nor listed as `unknown`."""
    texts = pa.array(all_names(tables, axis.role), TEXT)
    numbers = pa.array(
        [number for table in tables for number in read_ranked(table, axis.role, decimal)],
        pa.float64(),
    )
    seen = distinct(texts)
    unknown = {text.casefold() for text in spelled_order(axis.group.unknown or [], seen)}
    is_unknown = is_among(texts, [text for text in seen if not text or text.casefold() in unknown])
    is_unread = pc.and_not(numbers.is_null(), is_unknown)
    return pc.if_else(is_unknown, None, numbers), pc.if_else(is_unread, texts, None)


def _check_unread(rows: pa.Table, column: str, numbers: Column, texts: Column) -> list[str]:
    """A note on the texts among a column's numbers. Raises if they outnumber the numbers."""
    unread = with_columns(rows, {"text": texts}).filter(texts.is_valid())
    if not len(unread):
        return []
    first = first_row(unread)
    text = first["text"][:40]
    if len(unread) > len(numbers) - numbers.null_count:
        raise InputError(
            f"{position_of(first)}: the {column} {text!r} is not a number, and nor are most of the "
            "others, so they cannot be put in bins. Remove `bins` from that group, or list such "
            "values under its `unknown`."
        )
    example = f"{text!r} in {position_of(first)}"
    return [unread_numbers_note(f"The {column} is not a number", len(unread), "its bins", example)]


def unread_numbers_note(problem: str, rows: int, bins: str, example: str) -> str:
    return (
        f"{problem} in {counted(rows, 'row')}. Such rows are (missing) in {bins}, and count as "
        f"usual in every other group.{for_example([example])}"
    )


def take_stored_orders(tables: Sequence[Table], grouping: Grouping) -> None:
    """Gives an axis with no `order` that of its column's ordered categories. Where the files
    differ, the one with the most categories decides first."""
    for axis in grouping.axes.values():
        stored = [table.sheet.orders.get(table.heading(axis.role) or "", []) for table in tables]
        levels = [
            as_text(level) for each in sorted(stored, key=len, reverse=True) for level in each
        ]
        if levels and not (axis.group.bins or axis.group.order):
            axis.group = axis.group.model_copy(update={"order": list(dict.fromkeys(levels))})


def spelled_order(order: Sequence[object], values: Iterable[str]) -> list[str]:
    """Levels that the user typed, as in `order`, each spelled as the catalog has it."""
    spelling = {value.casefold(): value for value in values if value}
    find, typed = name_finder(spelling), [plain_whole(tidy(as_text(level))) for level in order]
    return [spelling.get(find(level.casefold()), level) for level in typed]


def check_levels(rows: pa.Table, grouping: Grouping) -> None:
    """Raises if a dimension has too many levels, or levels whose names would clash."""
    sound, file = without_faults(rows), first_row(rows)["file"]
    for dimension, axes in grouping.dimensions.items():
        bins = [count for axis in axes if (count := grouping.axes[axis].group.bin_count)]
        texts = [grouping.column_of(axis) for axis in axes if not grouping.axes[axis].group.bins]
        kinds = distinct_rows(sound.select(texts).drop_null()) if texts else pa.table({})
        levels = max(1, len(kinds)) * math.prod(bins)
        is_id = len(kinds) == len(sound) > _FEW_ROWS and not grouping.is_built_in(dimension)
        if levels > MAX_LEVELS or is_id:
            at_most = "up to " if bins else ""
            size = (
                f"a level for each of its {len(sound):,} rows"
                if is_id
                else f"{at_most}{levels:,} levels, and the limit is {MAX_LEVELS:,}"
            )
            raise InputError(
                f"{file}: the group {dimension!r} has {size}. An id is no group. To "
                "compare ranges of a number, write this under [groups]: "
                'name = { column = "your column", bins = 4 }.'
            )
        names = {" / ".join(kind.values()) for kind in kinds.to_pylist()}
        if "(worst)" in names:
            raise InputError(
                f"{file}: the group {dimension!r} has the value '(worst)', which the "
                "table `comparisons` keeps for itself. Reword it."
            )
        if len(names) < len(kinds):
            raise InputError(
                f"{file}: two levels of the group {dimension!r} would have one name, "
                "because values in its columns hold ' / '. Reword those values."
            )


def order_notes(rows: pa.Table, grouping: Grouping) -> Iterator[str]:
    for name, axis in grouping.axes.items():
        if axis.group.order:
            found = set(distinct(grouping.values(rows, name)))
            order = spelled_order(axis.group.order, found)
            if unlisted := sorted(found - set(order)):
                examples = for_example(map(repr, unlisted))
                yield f"The order of {name} lacks some values, so they come last.{examples}"
            if unseen := [level for level in order if level not in found]:
                examples = for_example(map(repr, unseen))
                yield f"The order of {name} has values that no row has.{examples}"
