"""Levels as the user thinks of them: a group's `merge`, `unknown` and `reference`."""

from collections.abc import Mapping, Sequence
from itertools import chain

import pyarrow as pa

from gaplens.base.errors import InputError, for_example, some, suggest
from gaplens.config import Group
from gaplens.data.arrays import distinct, look_up, with_columns
from gaplens.data.columns import plain_name
from gaplens.data.grouping import Grouping
from gaplens.data.levels import spelled_order

_VAGUE = {
    *map(plain_name, ["unknown", "not known", "not sure", "unsure", "don't know", "cannot tell"]),
    *map(plain_name, ["unspecified", "not specified", "not stated", "not reported"]),
    *map(plain_name, ["prefer not to say", "prefer not to answer", "declined to answer"]),
}


def regroup(rows: pa.Table, grouping: Grouping, notes: list[str]) -> pa.Table:
    """Gives merged values their level's name, and makes unknown ones null."""
    for name, axis in grouping.own_axes.items():
        group, column = axis.group, grouping.column_of(name)
        if group.bins:
            continue
        values = distinct(rows[column])
        if group.unknown is None and (vague := _vague_values(group, values)):
            group = group.model_copy(update={"unknown": vague})
            notes.append(
                f"In {name}, these values count as (missing): {some(map(repr, vague))}. To judge "
                "them as groups, set `unknown = []` for that entry of [groups]."
            )
        if not (group.merge or group.unknown):
            continue
        levels = _new_levels(name, group, values)
        new_values = {value: value for value in values} | levels
        rows = with_columns(rows, {column: look_up(rows[column], new_values)})
        if group.order:  # a merged level takes the place of its first value
            order = (levels.get(value, value) for value in spelled_order(group.order, values))
            axis.group = group.model_copy(update={"order": [*dict.fromkeys(filter(None, order))]})
        if unseen := sorted(levels.keys() - set(values)):
            notes.append(
                f"The group {name} names values in `merge` or `unknown` that no row has."
                + for_example(map(repr, unseen))
            )
    return rows


def _vague_values(group: Group, values: Sequence[str]) -> list[str]:
    """The values that say that the group is not known, unless the settings make a level of them."""
    named = [group.reference, *chain(*(group.merge or {}).values()), *(group.merge or {})]
    kept = spelled_order(named, values)
    return sorted(v for v in values if v and v not in kept and plain_name(v) in _VAGUE)


def _new_levels(name: str, group: Group, values: Sequence[str]) -> dict[str, str | None]:
    """The level of each value in `merge`, and None for each in `unknown`. The values are spelled
    as in the catalog."""
    merged = group.merge or {}
    # A name that the catalog has already is that level, in whatever letter case.
    lists = zip(spelled_order([*merged], values), merged.values(), strict=True)
    levels: dict[str, str | None] = {}
    for level, typed in [*lists, (None, group.unknown or [])]:
        for value in spelled_order(typed, values):
            if levels.setdefault(value, level) != level:
                raise InputError(
                    f"[groups] {name} lists {value!r} twice in `merge` and `unknown`. Keep one."
                )
    return levels


def find_references(
    rows: pa.Table, grouping: Grouping, groups: Mapping[str, Group]
) -> dict[str, str]:
    """Each dimension's reference, spelled as its level is."""
    found = {}
    for name, group in groups.items():
        if group.reference is None:
            continue
        axes = grouping.dimensions[name]
        parts = [group.reference] if len(axes) == 1 else str(group.reference).split(" / ")
        if len(parts) != len(axes):
            raise InputError(
                f"[groups] {name}: the `reference` of an intersection names a level of each of "
                f"{some(axes)}, joined by ' / '."
            )
        levels = (_level(rows, grouping, name, *each) for each in zip(axes, parts, strict=True))
        found[name] = " / ".join(levels)
    return found


def _level(rows: pa.Table, grouping: Grouping, dimension: str, axis: str, typed: object) -> str:
    """The level of the axis that the user means by `typed`."""
    group = grouping.axes[axis].group
    if group.bins and not group.names:
        raise InputError(
            f"[groups] {dimension}: for a bin to be the `reference`, give bins `names`."
        )
    known = group.names or distinct(grouping.values(rows, axis))
    if (level := spelled_order([typed], known)[0]) not in known:
        raise InputError(
            f"[groups] {dimension}: the `reference` {level!r} is no level of {axis}. "
            + suggest(level, known)
        )
    return level
