"""A table's rows as entries. A bad row is kept, with its fault."""

import os
import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cache, partial
from operator import attrgetter

from embeddings.photos.files import Photo
from embeddings.photos.signatures import SignedUrl
from gaplens.base.errors import some
from gaplens.config import Dataset
from gaplens.data.columns import Table
from gaplens.data.entry import Entry
from gaplens.data.files import as_text, locate
from gaplens.data.layout import below_common_folder, task_of
from gaplens.data.names import clean_topic, split_topics
from gaplens.data.numbers import read_numbers


def read_entries(
    tables: Sequence[Table], dataset: Dataset, image_root: str | None, required: set[str]
) -> list[Entry]:
    by_table = [list(_entries(table, dataset, image_root, required)) for table in tables]
    _tell_default_ids_apart(tables, by_table)
    return [entry for each in by_table for entry in each]


def unchosen_ids(tables: Sequence[Table], dataset: Dataset, image_root: str | None) -> set[str]:
    """Of the rows that `where` removed. Nothing else of them is read, so they cannot stop a run."""
    rest = [copy(table) for table in tables]
    for table in rest:
        table.sheet = replace(table.sheet, rows=table.unchosen)
        table.positions = {r: at for r, at in table.positions.items() if r in ("image_id", "path")}
    return {entry.image_id for entry in read_entries(rest, dataset, image_root, set())}


def other_ids(tables: Sequence[Table]) -> dict[str, list[str]]:
    """Each row's text in the columns that could name its image, but are not its id."""
    found = [table.other_ids() for table in tables]
    return {
        name: [
            text
            for table, each in zip(tables, found, strict=True)
            for text in each.get(name, [""] * len(table.sheet.rows))
        ]
        for name in sorted(set().union(*found))
    }


def mark_repeats(entries: list[Entry]) -> None:
    """Of identical rows one stays. Of rows that disagree none does: order must not decide."""
    rows_of = Counter(map(attrgetter("image_id"), entries))
    by_id: dict[str, list[Entry]] = {}
    for entry in entries if len(rows_of) < len(entries) else []:
        if entry.fault is None and rows_of[entry.image_id] > 1:
            by_id.setdefault(entry.image_id, []).append(entry)
    for first, *others in by_id.values():
        if all(_says(other) == _says(first) for other in others):
            for other in others:
                other.fault = f"the row repeats {first.file}, row {first.file_row}"
        else:
            rows = some(f"{entry.file} row {entry.file_row}" for entry in [first, *others])
            for entry in [first, *others]:
                entry.fault = f"the id is repeated with different values ({rows}): keep one row"


def _says(entry: Entry) -> object:
    return entry.facts, entry.groups, entry.photo


def _entries(
    table: Table, dataset: Dataset, image_root: str | None, required: set[str]
) -> Iterator[Entry]:
    sheet, width = table.sheet, len(table.sheet.header)
    text = {role: table.names(role) for role in ("country", "region", "household")}
    ids, incomes = table.ids(), read_numbers(table, "income", dataset.decimal)
    paths = [
        c if isinstance(c, Photo | SignedUrl) else as_text(c).replace("\\", "/")
        for c in table.column("path")
    ]
    photos = _photos(paths, image_root or sheet.folder)
    holds_photos, is_class = table.heading("path") in sheet.photo_columns, task_of(table)
    labels = table.column("topics") if is_class else table.values("topics")
    split = partial(split_topics, separator=dataset.topic_separator)
    split_text = cache(split)  # a million rows have a few labels
    for i, (row, cells) in enumerate(sheet.rows):
        photo, fault = photos[i], None
        default_id = f"{sheet.name}:{row}" if holds_photos else paths[i]
        image_id = ids[i] if "image_id" in table.positions else as_text(default_id)
        label = as_text(labels[i])
        if is_class and label:
            topics: list[str] | None = [clean_topic(label)]
        else:
            topics = (split_text if isinstance(labels[i], str) else split)(labels[i])
        if row in sheet.faults:
            fault = sheet.faults[row]
        elif len(cells) > width and any(map(as_text, cells[width:])):
            fault = "the row has more cells than the header: quote cells that hold a separator"
        elif not image_id:
            fault = "the id is blank"
        elif "country" in required and not text["country"][i]:
            fault = "the country is blank"
        elif "path" in required and photo is None:
            fault = "the path is blank"
        elif topics is None:
            fault = f"the topics {label[:40]!r} are not a whole list"
        yield Entry(
            image_id=image_id,
            file=sheet.name,
            file_row=row,
            country=text["country"][i],
            region=text["region"][i],
            place=text["household"][i],
            income=incomes[i],
            topics=[*(topics or [])],
            photo=photo,
            fault=fault,
        )


def _photos(paths: Sequence[Photo | str], root: str) -> list[Photo | None]:
    """A drive means nothing off Windows. There such a path starts after the folder that is named
    as the root is, or else after the folders that all such paths share."""
    foreign = [p for p in paths if p and isinstance(p, str) and os.name != "nt" and _has_drive(p)]
    marker = f"/{posixpath.basename(root.rstrip('/'))}/"
    local = {
        path: path.rpartition(marker)[2] if marker in path else below
        for path, below in zip(foreign, below_common_folder(foreign), strict=True)
    }
    return [
        path
        if isinstance(path, Photo)
        else Photo(locate(local.get(path, path), root))
        if path
        else None
        for path in paths
    ]


def _has_drive(path: str) -> bool:
    return path[1:3] == ":/" or (path.startswith("//") and not os.path.exists(path))


def _tell_default_ids_apart(tables: Sequence[Table], by_table: Sequence[list[Entry]]) -> None:
    """Each split may have a `0.jpg`, and each shard a key `0`. Only then do such ids grow, so that
    imported files can name an image by its plain path or key."""
    owners: dict[str, tuple[int, Photo | None]] = {}
    unnamed = [
        (table.sheet, entries)
        for table, entries in zip(tables, by_table, strict=True)
        if "image_id" not in table.positions or table.sheet.has_local_ids
    ]
    is_clash = False
    for at, (_, entries) in enumerate(unnamed):
        for entry in entries:
            first, photo = owners.setdefault(entry.image_id, (at, entry.photo))
            is_clash |= bool(entry.image_id) and first != at and photo != entry.photo
    if is_clash:
        folders = below_common_folder([f"{sheet.folder}/" for sheet, _ in unnamed])
        for folder, (sheet, entries) in zip(folders, unnamed, strict=True):
            prefix = f"{sheet.name}:" if sheet.has_local_ids else folder
            for entry in entries:
                entry.image_id = entry.image_id and prefix + entry.image_id
