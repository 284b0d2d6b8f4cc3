"""Keeps ids and cluster names out of the report where they are the names of groups."""

import json
import re
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from gaplens.config import Settings
from gaplens.data.arrays import Column, distinct, map_distinct
from gaplens.data.catalog import Catalog
from gaplens.data.clusters import names_people, surely_names_people
from gaplens.data.columns import plain_name
from gaplens.data.rows import PEOPLE
from gaplens.report.private import leaves
from gaplens.warehouse import Database, identifier

_LISTS_OF_VALUES = {"order", "merge", "unknown", "reference"}
# Plain names of the columns that hold homes' or people's names, whichever column is the cluster.
_HOMES_OR_NAMES = re.compile(
    r"(household|family|home)(id|name|number|code)|household"
    r"|(full|first|last|given|sur|user)name|email"
)
# A prediction that is no label and was made only once may be any text, such as an error message
# with the photo's path.
_STRAY_PREDICTIONS = """
    update {table} as own set predicted = '(something else)'
    from (
        select model, prompt, predicted from predictions
        where predicted not in (select topic from image_topics)
        group by all having count(*) = 1
    ) as stray
    where (own.model, own.prompt, own.predicted) = (stray.model, stray.prompt, stray.predicted)
"""
_ALIASES = """
    create temp table anonymous_groups as
    with named as (
        select dimension, level, label, position from levels
        union all by name select dimension, level, label from exclusions_by_level
        union all by name select dimension, level, label from estimate_history
    )
    select dimension, level, any_value(label) as label, 'anonymous ' || row_number() over (
        partition by dimension order by min(position), level
    ) as alias
    from named where list_contains(?::varchar[], dimension) and level != '(missing)'
    group by dimension, level order by dimension, min(position), level
"""
_LEVEL_COLUMN = re.compile(r"(\w+_)?(level|label)(_with)?|against")
# The column that says which dimension a level belongs to, where that is not `dimension`.
_DIMENSION_COLUMNS = {
    ("gaps_within", "level"): "within",
    ("gaps_within", "label"): "within",
    ("intersections", "other_level"): "other_dimension",
    ("slice_traits", "level"): "factor",
}
_COLUMNS = """
    select table_name, list(column_name) from duckdb_columns()
    where database_name = current_database() and schema_name = 'main' and data_type = 'VARCHAR'
    group by all
"""
# These two columns are texts that were put together from the names of levels.
_COMPOSED = """
    update intersections set label = one.label || ' / ' || other.label
    from levels as one, levels as other
    where (intersections.dimension, intersections.level) = (one.dimension, one.level)
        and (other_dimension, other_level) = (other.dimension, other.level);
    update slices set description = 'mostly from a few anonymous groups'
    from slice_traits as traits
    inner join anonymous_groups on (factor, traits.level) = (dimension, alias)
    where (slices.model, slices.prompt, slices.slice) = (traits.model, traits.prompt, traits.slice)
        and contains(description, anonymous_groups.label)
"""


def anonymize(database: Database, settings: Settings, catalog: Catalog) -> None:
    """Covers the warehouse's tables with temporary copies in which such groups are numbered, so
    that no part of the report can read their names. The table `anonymous_groups` is the key."""
    rows, grouping = catalog.table, catalog.grouping
    names = _private_names(rows)
    columns = {
        name: axis.group.column or ""
        for name, axis in grouping.own_axes.items()
        if not axis.group.bins
        and _names_individuals(axis.group.column or "", rows, grouping.values(rows, name), names)
    }
    _withhold_settings(database, settings, names, {*map(plain_name, columns.values())})
    for table in ("confusions", "particular_confusions"):
        _copy(database, table)
        database.execute(_STRAY_PREDICTIONS.format(table=table))
    dimensions = [name for name, axes in grouping.dimensions.items() if columns.keys() & axes]
    if dimensions:
        _number_levels(database, dimensions)


def _number_levels(database: Database, dimensions: list[str]) -> None:
    """Replaces the names of these dimensions' levels by `anonymous 1` and so on, in every table."""
    database.execute(_ALIASES, [dimensions])
    _copy(database, "slices")
    for table, columns in database.execute(_COLUMNS).fetchall():
        for column in filter(_LEVEL_COLUMN.fullmatch, columns):
            if (dimension := _DIMENSION_COLUMNS.get((table, column), "dimension")) in columns:
                _copy(database, table)
                database.execute(
                    f"""
                    update {identifier(table)} as own set {column} = aliases.alias
                    from anonymous_groups as aliases
                    where own.{dimension} = aliases.dimension
                        and own.{column} in (aliases.level, aliases.label)
                    """
                )
    database.execute(_COMPOSED)


def _names_individuals(column: str, rows: pa.Table, values: Column, names: list[Column]) -> bool:
    """Whether a column holds ids, clusters or people: it is named for people, most of its values
    are their own rows' `names`, or no value is shared by two clusters."""
    values = map_distinct(str.casefold, values)
    if names_people(column) and surely_names_people(column, distinct(values)):
        return True
    if _HOMES_OR_NAMES.fullmatch(plain_name(column)):
        return True
    is_own = reduce(pc.or_, (pc.equal(values, each).fill_null(False) for each in names))
    clusters = pc.coalesce(rows["cluster"], rows["image_id"])
    by_value = (
        pa.table({"value": values, "is_own": is_own, "cluster": clusters})
        .drop_null()
        .group_by("value")
        .aggregate([("is_own", "all"), ("cluster", "count_distinct")])
    )
    own = len(by_value.filter(by_value["is_own_all"]))
    is_shared = pc.any(pc.greater(by_value["cluster_count_distinct"], 1)).as_py()
    return 2 * own > len(by_value) or (len(by_value) > 1 and not is_shared)


def _withhold_settings(
    database: Database, settings: Settings, names: list[Column], private_columns: set[str]
) -> None:
    """Blanks the settings that list private values. `where` and a group's settings can list the
    values of any column, such as the clusters'."""
    listed: list[tuple[str, str, object]] = []
    for column, wanted in settings.dataset.where.items():
        listed.append(("dataset.where", column, wanted))
    for name, group in settings.groups.items():
        if values := group.model_dump(include=_LISTS_OF_VALUES, exclude_none=True):
            listed.append((f"groups.{name}", group.column or "", values))
    if not listed:
        return
    private_values = {name for each in names for name in distinct(each) if name}
    withheld = [
        setting
        for setting, column, values in listed
        if plain_name(column) in private_columns
        or names_people(column)
        or _HOMES_OR_NAMES.fullmatch(plain_name(column))
        or any(str(value).casefold() in private_values for value in leaves(values))
    ]
    _copy(database, "audit_settings")
    database.execute(
        "update audit_settings set value = ? where list_contains(?::varchar[], setting)",
        [json.dumps("(left out, because it may name images or people)"), withheld],
    )


def _private_names(rows: pa.Table) -> list[Column]:
    """Columns of each row's id, cluster, people and photo's file name, without letter case."""
    columns = [rows[n] for n in ("image_id", "cluster", *PEOPLE) if n in rows.column_names]
    locations = pc.struct_field(rows["photo"], "location")
    columns.append(pc.replace_substring_regex(locations, "(?s)^.*/", ""))
    return [map_distinct(str.casefold, column) for column in columns]


def _copy(database: Database, table: str) -> None:
    """Hides a table behind a temporary copy of the same name, which can be changed."""
    name = identifier(table)
    database.execute(f"create temp table if not exists {name} as from {name}")
