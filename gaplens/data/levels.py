"""Each row's value on each axis, and the checks on them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gaplens.base.errors import InputError, counted, for_example
from gaplens.config import MAX_LEVELS
from gaplens.data.columns import Table
from gaplens.data.entry import Entry
from gaplens.data.files import as_text
from gaplens.data.grouping import Grouping, is_income_column
from gaplens.data.names import one_spelling, tidy
from gaplens.data.numbers import read_ranked
from gaplens.data.numerals import name_finder, plain_whole

# In a column of more rows than this, values that all differ are ids, not groups.
_FEW_ROWS = 30


def read_levels(
    entries: Sequence[Entry],
    catalog: Sequence[Table],
    joined: Mapping[str, Table],
    grouping: Grouping,
    decimal: str | None,
) -> list[str]:
    """Fills in the entries' `groups`, and returns notes. A blank is None, as is text among numbers.
    `joined` has a table for each axis that comes from a file of its own."""
    columns: list[Sequence[str | float | None]] = []
    notes = []
    for name, axis in grouping.own_axes.items():
        tables = [joined[name]] if name in joined else catalog
        texts = [text for table in tables for text in table.names(axis.role)]
        if not axis.group.bins:
            columns.append(one_spelling(texts))
            continue
        numbers = [number for table in tables for number in read_ranked(table, axis.role, decimal)]
        unknown = {text.casefold() for text in spelled_order(axis.group.unknown or [], texts)}
        unread = []
        for at, (entry, text) in enumerate(zip(entries, texts, strict=True)):
            if text.casefold() in unknown:
                numbers[at] = None
            elif text and numbers[at] is None:
                unread.append((entry, text))
        if not is_income_column(tables[0], axis.role):  # its text has a note of its own
            known = len(numbers) - numbers.count(None)
            notes += _unread_notes(axis.group.column or name, unread, known)
        columns.append(numbers)
    for entry, values in zip(entries, zip(*columns, strict=True), strict=False):
        entry.groups = values
    return notes


def _unread_notes(column: str, unread: Sequence[tuple[Entry, str]], numbers: int) -> list[str]:
    if not unread:
        return []
    entry, text = unread[0]
    if len(unread) > numbers:
        raise InputError(
            f"{entry.file}, row {entry.file_row}: the {column} {text[:40]!r} is not a number, and "
            "nor are most of the others, so they cannot be put in bins. Remove `bins` from that "
            "group, or list such values under its `unknown`."
        )
    return [
        f"The {column} is not a number in {counted(len(unread), 'row')}. Such rows are (missing) "
        "in its bins, and count as usual in every other group."
        + for_example([f"{text[:40]!r} in {entry.file}, row {entry.file_row}"])
    ]


def take_stored_orders(tables: Sequence[Table], grouping: Grouping) -> None:
    """Ordered categories stand for an `order`. Of the parts' own, the fullest comes first."""
    for axis in grouping.axes.values():
        stored = [table.sheet.orders.get(table.heading(axis.role) or "", []) for table in tables]
        levels = [
            as_text(level) for each in sorted(stored, key=len, reverse=True) for level in each
        ]
        if levels and not (axis.group.bins or axis.group.order):
            axis.group = axis.group.model_copy(update={"order": list(dict.fromkeys(levels))})


def axis_values(entries: Sequence[Entry], grouping: Grouping, name: str) -> list[Any]:
    if (axis := grouping.axes[name]).is_built_in:
        return [getattr(entry, axis.role) for entry in entries]
    if axis.measure:  # dbt fills these in, once the photos have been read
        return [None] * len(entries)
    at = list(grouping.own_axes).index(name)
    return [entry.groups[at] for entry in entries]


def spelled_order(order: Sequence[object], values: Sequence[Any]) -> list[str]:
    """Levels that the user typed, as in `order`, each spelled as the catalog has it."""
    spelling = {value.casefold(): value for value in set(values) if value}
    find, typed = name_finder(spelling), [plain_whole(tidy(as_text(level))) for level in order]
    return [spelling.get(find(level.casefold()), level) for level in typed]


def check_levels(entries: Sequence[Entry], grouping: Grouping) -> None:
    sound = [entry for entry in entries if entry.fault is None]
    for dimension, axes in grouping.dimensions.items():
        bins = [grouping.axes[axis].group.bin_count for axis in axes]
        named = [axis for axis, count in zip(axes, bins, strict=True) if not count]
        rows = zip(*(axis_values(sound, grouping, axis) for axis in named), strict=True)
        kinds = {row for row in set(rows) if None not in row}
        levels = max(1, len(kinds)) * math.prod(filter(None, bins))
        is_id = len(kinds) == len(sound) > _FEW_ROWS and not grouping.is_built_in(dimension)
        if levels > MAX_LEVELS or is_id:
            size = (
                f"a level for each of its {len(sound):,} rows"
                if is_id
                else f"{'up to ' * any(bins)}{levels:,} levels, and the limit is {MAX_LEVELS:,}"
            )
            raise InputError(
                f"{entries[0].file}: the group {dimension!r} has {size}. An id is no group. To "
                "compare ranges of a number, write this under [groups]: "
                'name = { column = "your column", bins = 4 }.'
            )
        if ("(worst)",) in kinds:
            raise InputError(
                f"{entries[0].file}: the group {dimension!r} has the value '(worst)', which the "
                "table `comparisons` keeps for itself. Reword it."
            )
        if len({" / ".join(row) for row in kinds}) < len(kinds):
            raise InputError(
                f"{entries[0].file}: two levels of the group {dimension!r} would have one name, "
                "because values in its columns hold ' / '. Reword those values."
            )


def order_notes(entries: Sequence[Entry], grouping: Grouping) -> Iterator[str]:
    for name, axis in grouping.axes.items():
        if axis.group.order:
            values = axis_values(entries, grouping, name)
            order, found = spelled_order(axis.group.order, values), set(values) - {None}
            if unlisted := sorted(found - set(order)):
                examples = for_example(map(repr, unlisted))
                yield f"The order of {name} lacks some values, so they come last.{examples}"
            if unseen := [level for level in order if level not in found]:
                examples = for_example(map(repr, unseen))
                yield f"The order of {name} has values that no row has.{examples}"


def possible_groups(table: Table) -> list[str]:
    """The unused columns that could serve as groups, each with how many values it has."""
    found = []
    for name in table.unused_columns:
        at = table.sheet.header.index(name)
        values = {as_text(row[at]) for _, row in table.sheet.rows if at < len(row)} - {""}
        if 1 < len(values) <= min(MAX_LEVELS, len(table.sheet.rows) - 1):
            found.append(f"{name!r} ({len(values):,} values)")
        elif len(values) > 1 and all(_is_number(value) for value in values):
            found.append(f"{name!r} (numbers, which need bins)")
    return found


def _is_number(text: str) -> bool:
    return text.lstrip("+-").replace(".", "", 1).isdecimal()
