"""A catalog's files as tables: their columns' roles, their rows in use, and their own defaults."""

import posixpath
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from gaplens.base.errors import InputError, suggest
from gaplens.config import Dataset, Group
from gaplens.data.columns import (
    CATALOG_NAMES,
    LAST_ID_NAME,
    Table,
    cluster_columns,
    label_columns,
    plain_name,
    with_overrides,
)
from gaplens.data.files import ListedClasses, as_text, locate
from gaplens.data.formats import catalog_files
from gaplens.data.grouping import column_roles
from gaplens.data.held_out import mixed_splits, refuse_mixed_splits
from gaplens.data.numerals import name_finder, plain_whole, same_number_note
from gaplens.data.photo_column import choose_photo_column
from gaplens.data.splits import merged_note, split_of_each, splits_among
from gaplens.tasks.verification.pairs import add_pair_roles

_MAP_IT = 'Add it, or name it in audit.toml under [dataset.columns]: {role} = "your column".'
_FLAGS = " --label and --cluster do that for the labels and the clusters."


def open_tables(
    dataset: Dataset, base: str, needs_photos: bool, groups: Mapping[str, Group], needs_labels: bool
) -> list[Table]:
    names = with_overrides(dataset.columns)
    typed = {column for column in dataset.columns.values() if isinstance(column, str)}
    mapped = [role for role, options in names.items() if typed.intersection(options)]
    labels = label_columns(dataset.columns)
    if labels and dataset.task not in ("multi-label", "verification"):
        raise InputError(
            'Several columns of labels are a yes-or-no question each. Set `task = "multi-label"` '
            "under [dataset], or pass --task multi-label."
        )
    if cluster_columns(dataset.columns) and not (dataset.task == "verification"):
        raise InputError(
            "[dataset.columns] cluster takes one column, not a list, unless each row is a pair of "
            'photos. For those, set `task = "verification"` under [dataset].'
        )
    if labels and (dataset.task == "verification"):
        raise InputError("A pair has one label: whether it shows one person. Name one column.")
    tables: list[Table] = []
    for path in dataset.catalog:
        for location in catalog_files(locate(path, base)):
            roles = {**names, **column_roles(groups)}
            tables.append(Table(location, dataset.encoding, roles, dataset.npy_columns))
            tables[-1].parts = tables
            tables[-1].require(labels, "Correct its name among the `topics`.")
            if dataset.task == "verification":
                add_pair_roles(tables[-1], dataset, mapped)
                needs_labels = False
            _settle_roles(tables[-1], mapped, needs_photos, needs_labels and not labels)
            if labels:
                tables[-1].positions.pop("topics", None)
    _tell_names_apart(tables)
    _add_split_column(tables)
    choose_rows(tables, dataset)
    in_use = [table.sheet for table in tables if table.sheet.rows]
    folders = sorted({sheet.folder for sheet in in_use})
    if len(tables) > len(dataset.catalog) and len(folders) > 1:
        tables[0].sheet.notes.append(merged_note(below_common_folder([f"{f}/" for f in folders])))
    elif splits := splits_among(sheet.name for sheet in in_use):
        tables[0].sheet.notes.append(merged_note(splits))
    return tables


def own_groups(tables: Sequence[Table]) -> dict[str, Group]:
    """What the format offers to compare by. Failing any other group, it compares its classes."""
    first = tables[0]
    names = [  # `where` may have left only one value
        name
        for name in first.sheet.groups
        if not first.unchosen or len({text for table in tables for text in _texts(table, name)}) > 1
    ]
    is_built_in = first.positions.keys() & {"country", "region", "income"}
    if not names and not is_built_in and task_of(first):
        names = [first.heading("topics") or ""]
    groups = {name: Group(column=name) for name in names}
    for table in tables:
        table.add_roles(column_roles(groups))
    return groups


def task_of(table: Table) -> ListedClasses | None:
    return table.sheet.tasks.get(table.heading("topics") or "")


def below_common_folder(paths: Sequence[str]) -> list[str]:
    start = posixpath.commonprefix(list(paths)).rfind("/") + 1
    return [path[start:] for path in paths]


def _settle_roles(
    table: Table, mapped: Sequence[str], needs_photos: bool, needs_labels: bool
) -> None:
    sheet = table.sheet
    if "path" not in mapped:
        choose_photo_column(table)
    if not (table.positions.keys() & {"image_id", "path"}) and "path" not in mapped:
        table.add_roles({"path": [*CATALOG_NAMES["path"], LAST_ID_NAME]})
    if sheet.tasks and "topics" not in mapped:
        table.positions["topics"] = sheet.header.index(next(iter(sheet.tasks)))
    # `place` is a home only in Dollar Street's layout. Elsewhere it is often a background.
    is_place = plain_name(table.heading("household") or "") == "place"
    if is_place and "household" not in mapped:
        is_a_group = list(table.positions.values()).count(table.positions["household"]) > 1
        if is_a_group or "country" not in table.positions:
            del table.positions["household"]
        elif "income" not in table.positions:
            sheet.notes.append(
                "The column 'place' is taken to name households. If it does not, rename it, or "
                "name the right one with --cluster."
            )
    table.require([*["topics"] * needs_labels, *mapped], _MAP_IT + _FLAGS)
    table.require(["path" if needs_photos or "path" in table.positions else "image_id"], _MAP_IT)


def _tell_names_apart(tables: Sequence[Table]) -> None:
    """`train/0.parquet` and `test/0.parquet` are known by their folders too."""
    paths = {f"{t.sheet.folder}/{t.sheet.name}": t.sheet.name for t in tables}
    longer = dict(zip(paths, below_common_folder(list(paths)), strict=True))
    counts = Counter(paths.values())
    for sheet in (table.sheet for table in tables):
        if counts[sheet.name] > 1:
            sheet.name = longer[f"{sheet.folder}/{sheet.name}"]


def _texts(table: Table, column: str) -> list[str]:
    header = table.sheet.header
    return list(map(as_text, table.cells_at(header.index(column) if column in header else None)))


def _add_split_column(tables: Sequence[Table]) -> None:
    """Files that are named for different splits gain a column `split`, for `where` to choose by."""
    sheets = [table.sheet for table in tables]
    splits = split_of_each(below_common_folder([f"{s.folder}/{s.name}" for s in sheets]))
    for table, sheet, split in zip(tables, sheets, splits, strict=True):
        if any(splits) and "split" not in map(plain_name, sheet.header):
            width = len(sheet.header)
            sheet.header = [*sheet.header, "split"]
            sheet.rows = [
                (row, [*cells[:width], *[None] * (width - len(cells)), split, *cells[width:]])
                for row, cells in sheet.rows
            ]
            table.add_roles({"where split": ["split"]})


def choose_rows(tables: Sequence[Table], dataset: Dataset) -> None:
    """Applies `where`. Unless that chooses among the splits, the rest must not mix them."""
    splits = set(map(plain_name, mixed_splits(tables)))
    if dataset.where:
        apply_where(tables, dataset.where)
    if splits and splits.isdisjoint(map(plain_name, dataset.where)):
        refuse_mixed_splits(tables)


def apply_where(tables: Sequence[Table], where: Mapping[str, Any]) -> None:
    total = sum(len(table.sheet.rows) for table in tables)
    for column, wanted in where.items():
        for table in tables:
            table.add_roles({f"where {column}": [column]})
            if f"where {column}" not in table.positions:
                raise InputError(
                    f"{table.sheet.location} has no column {column!r}, which `where` under "
                    f"[dataset] needs. {suggest(column, table.sheet.header)}"
                )
        columns = [[text.casefold() for text in t.ids(f"where {column}")] for t in tables]
        seen = {text for cells in columns for text in cells}
        find, typed = name_finder(seen), wanted if isinstance(wanted, list) else [wanted]
        values = {find(plain_whole(as_text(value)).casefold()) for value in typed}
        tables[0].sheet.notes += same_number_note(column, seen)
        for table, cells in zip(tables, columns, strict=True):
            pairs = list(zip(table.sheet.rows, cells, strict=True))
            table.sheet.rows = [row for row, cell in pairs if cell in values]
            table.unchosen += [row for row, cell in pairs if cell not in values]
        if absent := sorted(values - seen):
            raise InputError(
                f"{tables[0].sheet.location}: no row has the {column} {absent[0]!r}, which `where` "
                f"under [dataset] asks for. {suggest(absent[0], seen)}"
            )
    kept = sum(len(table.sheet.rows) for table in tables)
    tables[0].sheet.notes.append(f"`where` chose {kept:,} of the catalog's {total:,} rows.")
