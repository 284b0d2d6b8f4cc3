"""Levels as the user thinks of them: a group's `merge`, `unknown` and `reference`."""

from collections.abc import Mapping, Sequence

from gaplens.base.errors import InputError, for_example, some, suggest
from gaplens.config import Group
from gaplens.data.entry import Entry
from gaplens.data.grouping import Grouping
from gaplens.data.levels import axis_values, spelled_order


def regroup(entries: Sequence[Entry], grouping: Grouping) -> list[str]:
    """Gives merged values their level's name, and makes unknown ones blank. Returns notes."""
    notes = []
    for at, (name, axis) in enumerate(grouping.own_axes.items()):
        group = axis.group
        if group.bins or not (group.merge or group.unknown):
            continue
        values = axis_values(entries, grouping, name)
        levels = _new_levels(name, group, values)
        for entry, value in zip(entries, values, strict=True):
            entry.groups = (*entry.groups[:at], levels.get(value, value), *entry.groups[at + 1 :])
        if group.order:  # a merged level takes the place of its first value
            order = (levels.get(value, value) for value in spelled_order(group.order, values))
            axis.group = group.model_copy(update={"order": [*dict.fromkeys(filter(None, order))]})
        if unseen := sorted(levels.keys() - set(values)):
            notes.append(
                f"The group {name} names values in `merge` or `unknown` that no row has."
                + for_example(map(repr, unseen))
            )
    return notes


def _new_levels(name: str, group: Group, values: Sequence[str | None]) -> dict[str, str | None]:
    """By each listed value, as the catalog spells it."""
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
    entries: Sequence[Entry], grouping: Grouping, groups: Mapping[str, Group]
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
        levels = (_level(entries, grouping, name, *each) for each in zip(axes, parts, strict=True))
        found[name] = " / ".join(levels)
    return found


def _level(
    entries: Sequence[Entry], grouping: Grouping, dimension: str, axis: str, typed: object
) -> str:
    group = grouping.axes[axis].group
    if group.bins and not group.names:
        raise InputError(
            f"[groups] {dimension}: for a bin to be the `reference`, give bins `names`."
        )
    known = group.names or [*set(filter(None, axis_values(entries, grouping, axis)))]
    if (level := spelled_order([typed], known)[0]) not in known:
        raise InputError(
            f"[groups] {dimension}: the `reference` {level!r} is no level of {axis}. "
            + suggest(level, known)
        )
    return level
