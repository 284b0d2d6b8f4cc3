"""From [groups] and the catalog's columns to dimensions.

An axis is one column, as it is or in bins. A dimension is one axis or the intersection of several.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from embeddings.photos.quality import Quality
from gaplens.base.errors import InputError, suggest
from gaplens.config import Group
from gaplens.data.arrays import Column
from gaplens.data.columns import Table, all_names, plain_name

_MEASURE_BINS = 4
_MOST_BANDS = 20  # more values than this are amounts, which need bins


@dataclass
class Axis:
    group: Group
    role: str  # the role of its column in a Table
    is_built_in: bool = False
    measure: str | None = None  # such as brightness, if it is measured in the photos


@dataclass
class Grouping:
    axes: dict[str, Axis] = field(default_factory=dict)
    dimensions: dict[str, list[str]] = field(default_factory=dict)  # the names of their axes
    references: dict[str, str] = field(default_factory=dict)  # a level, by dimension

    @property
    def own_axes(self) -> dict[str, Axis]:
        """The axes that are neither built in nor measured in the photos."""
        return {name: a for name, a in self.axes.items() if not (a.is_built_in or a.measure)}

    @property
    def measures(self) -> list[str]:
        return [axis.measure for axis in self.axes.values() if axis.measure]

    def is_built_in(self, dimension: str) -> bool:
        return self.dimensions[dimension] == [dimension] and self.axes[dimension].is_built_in

    def column_of(self, axis: str) -> str:
        """The name of the axis's column in the catalog's rows. A measure has none."""
        return self.axes[axis].role if self.axes[axis].is_built_in else f"axis {axis}"

    def values(self, rows: pa.Table, axis: str) -> Column:
        """Each row's value on the axis: a number if it has bins, and otherwise a text."""
        if self.axes[axis].measure:  # dbt fills these in, once the photos have been read
            return pa.nulls(len(rows), pa.float64())
        return rows[self.column_of(axis)]

    def built_in_bins(self, table: Table, role: str) -> str | None:
        """The built-in axis that puts this role's column in bins, if there is one."""
        for name, axis in self.axes.items():
            is_same_column = table.positions.get(axis.role, -1) == table.positions.get(role)
            if axis.is_built_in and axis.group.bins and is_same_column:
                return name
        return None


def column_roles(groups: Mapping[str, Group]) -> dict[str, list[str]]:
    """A role for each name in [groups] that could be a column."""
    own = (group for group in groups.values() if not group.file)
    names = [name for group in own for name in group.parts or [group.column or ""]]
    return {_role(name): [name] for name in names}


def find_grouping(
    groups: Mapping[str, Group],
    built_in_groups: Mapping[str, Group],
    tables: Sequence[Table],
    roles: Collection[str],
) -> Grouping:
    """The user's dimensions, and then the built-in ones whose `column` is among the roles."""
    built_in = {
        name: Axis(group, group.column, is_built_in=True)
        for name, group in built_in_groups.items()
        if group.column and group.column in roles
    }
    own = {name: group for name, group in groups.items() if not _restates(name, group, built_in)}
    grouping = Grouping(dict(built_in))

    def of_column(axis: str, group: Group, dimension: str) -> list[str]:
        """Adds the axis for a group of one column, and returns its name in a list."""
        column = group.column or ""
        if group.file:
            grouping.axes[axis] = Axis(group, _role(column))
            return [axis]
        # A role's name stands for its column too, as `income` does for "Monthly USD".
        role = next((r for r in (_role(column), plain_name(column)) if r in roles), _role(column))
        if role not in roles and plain_name(column) in Quality._fields:
            grouping.axes[axis] = Axis(_in_bins(group, dimension), role, measure=plain_name(column))
            return [axis]
        for table in tables:
            if role not in table.positions:
                raise InputError(
                    f"{table.sheet.location} has no column {column!r}, which the group "
                    f"{dimension!r} needs. {suggest(column, {*table.sheet.header, *built_in})}"
                )
        binned = grouping.built_in_bins(tables[0], role)
        if binned and _is_plain(group) and len(set(all_names(tables, role))) > _MOST_BANDS:
            return [binned]
        grouping.axes[axis] = Axis(group, role)
        return [axis]

    def axes_of(name: str, within: Collection[str] = ()) -> list[str]:
        """The axes of the user's group. `within` are the intersections that led to it."""
        group = own[name]
        if group.column in built_in and _role(group.column) not in roles and _is_plain(group):
            return [group.column]
        if not group.parts:
            return of_column(name, group, name)
        found = []
        for part in group.parts:
            if part in within:
                raise InputError(f"[groups] {name} and {part} are made of each other. Change one.")
            if part in own and part != name:
                found += axes_of(part, [*within, name])
            elif part in built_in:
                found.append(part)
            else:
                found += of_column(part, Group(column=part), name)
        return list(dict.fromkeys(found))

    for name, group in groups.items():
        if name in own:
            grouping.dimensions[name] = axes_of(name)
        else:
            grouping.dimensions[name] = [name]
            if group.order:
                built_in[name].group = group
    grouping.dimensions |= {name: [name] for name in built_in}
    return grouping


def _restates(name: str, group: Group, built_in: Mapping[str, Axis]) -> bool:
    """Whether this is a built-in dimension under its own name, as `--by country` writes it."""
    if not name.strip() or name == "overall":
        raise InputError(f"[groups] cannot have a group named {name!r}. Give it another name.")
    if name not in built_in:
        return False
    is_regrouped = group.bins or group.merge or group.unknown or group.file
    if group.column != name or is_regrouped or (group.order and built_in[name].group.bins):
        raise InputError(
            f"[groups] {name} is built in, from the catalog's {built_in[name].role} column. Give "
            "your group another name, or choose that column under [dataset.columns]."
        )
    return True


def _in_bins(group: Group, dimension: str) -> Group:
    """A measure's group, with the default bins if it has none."""
    for setting in (name for name in ("order", "merge", "unknown") if getattr(group, name)):
        raise InputError(
            f"[groups] {dimension}: {group.column} is a measure, so drop its `{setting}`."
        )
    return group if group.bins else Group(column=group.column, bins=_MEASURE_BINS)


def _is_plain(group: Group) -> bool:
    return not (group.bins or group.order or group.merge or group.unknown or group.file)


def _role(column: str) -> str:
    return f"column {column}"
