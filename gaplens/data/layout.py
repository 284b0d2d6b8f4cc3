"""Opens a catalog's files as tables, and settles which column plays which role."""

import json
from collections import Counter
from collections.abc import Callable, Sequence

from gaplens.base.errors import InputError, some
from gaplens.config import Dataset, Group
from gaplens.data.catalog import CatalogRequest
from gaplens.data.columns import (
    CATALOG_NAMES,
    LAST_ID_NAME,
    Table,
    cluster_columns,
    plain_name,
    with_overrides,
)
from gaplens.data.files import as_text, below_common_folder, locate
from gaplens.data.formats import catalog_files
from gaplens.data.grouping import column_roles
from gaplens.data.paper.households import settle_place_column
from gaplens.data.paper_columns import PAPER_ROLES
from gaplens.data.splits import split_of_each, splits_among
from gaplens.data.totals import drop_totals

_MAP_IT = 'Add it, or name it in audit.toml under [dataset.columns]: {role} = "your column".'
_FLAGS = " --label and --cluster do that for the labels and the clusters."


def catalog_locations(request: CatalogRequest) -> list[str]:
    paths = (locate(path, request.base) for path in request.dataset.catalog)
    return [location for path in paths for location in catalog_files(path)]


def open_tables(request: CatalogRequest, assign_roles: Callable[[Table], None]) -> list[Table]:
    """A table for each of the catalog's files. `assign_roles` is called on each as it is read."""
    dataset = request.dataset
    roles = {**with_overrides(dataset.columns), **column_roles(request.groups or {})}
    tables: list[Table] = []
    for location in [request.sheet] if request.sheet else catalog_locations(request):
        table = Table(location, dataset.encoding, roles, dataset.npy_columns)
        table.parts = tables
        tables.append(table)
        assign_roles(table)
        drop_totals(table)
    _tell_names_apart(tables)
    _add_split_column(tables)
    return tables


def refuse_cluster_columns(dataset: Dataset) -> None:
    if cluster_columns(dataset.columns):
        raise InputError(
            "[dataset.columns] cluster takes one column, not a list, unless each row is a pair of "
            'photos. For those, set `task = "verification"` under [dataset].'
        )


def named_roles(dataset: Dataset) -> list[str]:
    """The roles for which the user has named one column under [dataset.columns]."""
    named = {column for column in dataset.columns.values() if isinstance(column, str)}
    names = with_overrides(dataset.columns)
    return [role for role, options in names.items() if named.intersection(options)]


def assign_roles(table: Table, request: CatalogRequest, needs_labels: bool) -> None:
    """Finds the columns that cannot be recognized by their names alone, such as one that holds
    images. Raises an error if a needed column is missing."""
    sheet, named = table.sheet, named_roles(request.dataset)
    if "path" not in named:
        _choose_photo_column(table)
        if not table.positions.keys() & {"image_id", "path"}:
            table.add_roles({"path": [*CATALOG_NAMES["path"], LAST_ID_NAME]})
    if sheet.listed_classes and "topics" not in named:
        table.positions["topics"] = sheet.header.index(next(iter(sheet.listed_classes)))
    settle_place_column(table, named)
    table.require(["topics", *named] if needs_labels else named, _MAP_IT + _FLAGS)
    has_paths = request.needs_photos or "path" in table.positions
    table.require(["path" if has_paths else "image_id"], _MAP_IT)


def _choose_photo_column(table: Table) -> None:
    """If the file holds images in one column, those are the photos. If it has several such columns
    the user must choose, because a mask or a depth map looks like any other image."""
    sheet, paths = table.sheet, table.heading("path")
    if len(sheet.photo_columns) > 1:
        example = paths if paths in sheet.photo_columns else sheet.photo_columns[0]
        raise InputError(
            f"{sheet.location} has images in the columns {some(map(repr, sheet.photo_columns))}. "
            "Name the one to audit in audit.toml under [dataset.columns], as in "
            f"path = {json.dumps(example, ensure_ascii=False)}."
        )
    for name in sheet.photo_columns:
        if paths and plain_name(name) not in map(plain_name, CATALOG_NAMES["path"]):
            sheet.notes.append(
                f"The photos are read from the column {name!r}, not from {paths!r}. To change "
                "that, name `path` under [dataset.columns]."
            )
        table.positions["path"] = sheet.header.index(name)


def default_groups(tables: Sequence[Table]) -> dict[str, Group]:
    """The groups to use if the user named none: those that the format's reader suggests in
    `Sheet.groups`. Failing that, a dataset that lists its classes is compared by class, unless it
    has countries or incomes, which make groups by themselves."""
    first = tables[0]
    names = first.sheet.groups
    if first.has_removed_rows:  # the filter `where` may have left a column with only one value
        names = [name for name in names if len(_texts_in_column(tables, name)) > 1]
    if not names and first.listed_classes and first.positions.keys().isdisjoint(PAPER_ROLES):
        names = [first.heading("topics") or ""]
    groups = {name: Group(column=name) for name in names}
    for table in tables:
        table.add_roles(column_roles(groups))
    return groups


def _texts_in_column(tables: Sequence[Table], name: str) -> set[str]:
    texts: set[str] = set()
    for table in tables:
        header = table.sheet.header
        texts.update(map(as_text, table.cells_at(header.index(name) if name in header else None)))
    return texts


def merged_parts_notes(tables: Sequence[Table], dataset: Dataset) -> list[str]:
    """A note if the rows in use come from several splits, or several folders of one glob."""
    in_use = [table.sheet for table in tables if table.row_numbers]
    folders = {sheet.folder for sheet in in_use}
    if len(tables) > len(dataset.catalog) and len(folders) > 1:
        parts = below_common_folder([f"{folder}/" for folder in folders])
    elif not (parts := list(splits_among(sheet.name for sheet in in_use))):
        return []
    return [
        f"These parts were read as one dataset: {some(sorted(parts))}. To audit one, name its "
        "folder or a pattern as the catalog."
    ]


def _tell_names_apart(tables: Sequence[Table]) -> None:
    """Where files share a name, messages use its folder too, as in `train/0.parquet`."""
    paths = {f"{t.sheet.folder}/{t.sheet.name}": t.sheet.name for t in tables}
    longer = dict(zip(paths, below_common_folder(list(paths)), strict=True))
    counts = Counter(paths.values())
    for sheet in (table.sheet for table in tables):
        if counts[sheet.name] > 1:
            sheet.name = longer[f"{sheet.folder}/{sheet.name}"]


def _add_split_column(tables: Sequence[Table]) -> None:
    """Files that are named for different splits gain a column `split`, for `where` to choose by."""
    sheets = [table.sheet for table in tables]
    splits = split_of_each(below_common_folder([f"{s.folder}/{s.name}" for s in sheets]))
    for table, sheet, split in zip(tables, sheets, splits, strict=True):
        if any(splits) and "split" not in map(plain_name, sheet.header):
            sheet.header = [*sheet.header, "split"]
            sheet.columns.append([split] * len(sheet.row_numbers))
            table.add_roles({"where split": ["split"]})
