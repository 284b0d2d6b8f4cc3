"""Parquet and Arrow files, with Hugging Face's images and class labels, and its folders."""

import json
import posixpath
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from embeddings.photos.files import ARROW_SUFFIXES, Photo, read_arrow
from embeddings.photos.storage import open_seekable, suffix_of
from gaplens.base.errors import InputError
from gaplens.data.arrays import cells_of
from gaplens.data.files import Request, Sheet, locate
from gaplens.data.formats.img2dataset import add_downloads

# Photos with their metadata beside them, a hub repository, and what save_to_disk writes.
_LAYOUTS = [["metadata.jsonl", "metadata.csv", "metadata.parquet"], ["*.parquet"], ["data-*.arrow"]]


def find(folder: str, files: list[str]) -> list[str]:
    for patterns in _LAYOUTS:
        found = [f for f in files if any(fnmatch(posixpath.basename(f), p) for p in patterns)]
        if found:
            return [locate(path, folder) for path in found]
    return []


def read(request: Request) -> Sheet:
    location = request.location
    if suffix_of(location) in ARROW_SUFFIXES:
        table = read_arrow(location)
        schema, images = table.schema, _image_columns(table.schema)
        columns = {n: _paths(table[n]) if n in images else cells_of(table[n]) for n in schema.names}
    else:
        with open_seekable(location) as source:
            file = pq.ParquetFile(source)
            schema, images = file.schema_arrow, _image_columns(file.schema_arrow)
            table = file.read([name for name in schema.names if name not in images])
            columns = {n: cells_of(table[n]) for n in table.column_names}
            columns |= {n: list(_parquet_paths(file, n)) for n in images}
    for name in images:
        columns[name] = [path or Photo(location, name, at) for at, path in enumerate(columns[name])]
    # Class labels are stored as numbers, and their names beside the schema.
    stored = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    numbered = {}
    for name, feature in stored.get("info", {}).get("features", {}).items():
        if name in columns and (classes := _class_names(feature)):
            numbered[name], cells = classes, enumerate(columns[name], 1)
            columns[name] = [_named(cell, classes, f"{location}, row {n}") for n, cell in cells]
    sheet = Sheet(location, photo_columns=images, classes=numbered, orders=_category_orders(table))
    sheet.set_columns({name: columns[name] for name in schema.names})
    add_downloads(sheet)
    return sheet


def sheet_of(table: pa.Table, name: str) -> Sheet:
    """A table in memory, with the cells that its Parquet file would give. Its rows are numbered
    from 0, as in Python."""
    sheet = Sheet("", name=name, orders=_category_orders(table))
    sheet.set_columns({column: cells_of(table[column]) for column in table.column_names})
    sheet.location, sheet.row_numbers = name, list(range(len(table)))
    return sheet


def _image_columns(schema: pa.Schema) -> list[str]:
    def holds_images(kind: pa.DataType) -> bool:
        if pa.types.is_struct(kind):
            return kind.get_field_index("bytes") >= 0
        return kind in (pa.binary(), pa.large_binary(), pa.binary_view())

    return [column.name for column in schema if holds_images(column.type)]


def _paths(images: pa.ChunkedArray) -> list[str | None]:
    """The path of each image that has no bytes."""
    if not pa.types.is_struct(images.type) or images.type.get_field_index("path") < 0:
        return [None] * len(images)
    has_no_bytes = pc.struct_field(images, "bytes").is_null()
    paths = pc.struct_field(images, "path").cast(pa.large_string())  # polars writes views
    return list(pc.if_else(has_no_bytes, paths, None).to_pylist())


def _parquet_paths(file: pq.ParquetFile, name: str) -> Iterator[str | None]:
    """Like `_paths`, but reads no image where the file's statistics say that all have bytes."""
    for at in range(file.num_row_groups):
        group = file.metadata.row_group(at)
        chunks = {c.path_in_schema: c for c in map(group.column, range(group.num_columns))}
        counts = chunks[f"{name}.bytes"].statistics if f"{name}.bytes" in chunks else None
        if f"{name}.path" not in chunks or (counts is not None and counts.null_count == 0):
            yield from [None] * group.num_rows
        else:
            yield from _paths(file.read_row_group(at, [name])[name])


def _class_names(feature: object) -> list[str] | None:
    """The names of a Hugging Face feature's classes, if it is a class label or a list of them."""
    if isinstance(feature, list):  # one of the ways to write a list of labels
        return _class_names(feature[0])
    if not isinstance(feature, dict):
        return None
    names = feature.get("names")
    return names if isinstance(names, list) else _class_names(feature.get("feature"))


def _named(cell: Any, classes: Sequence[str], place: str) -> Any:
    """The cell with each class number replaced by its name."""
    if isinstance(cell, list):
        return [_named(each, classes, place) for each in cell]
    if not isinstance(cell, int):
        return cell
    if cell >= len(classes):
        raise InputError(
            f"{place}: the class {cell} is past the {len(classes)} that the file names. Correct "
            "the label or the names."
        )
    return classes[cell] if cell >= 0 else None  # -1 marks an image with no label


def _category_orders(table: pa.Table) -> dict[str, list[Any]]:
    """For each column of ordered categories, the categories in their order."""
    return {
        name: column.combine_chunks().dictionary.to_pylist()
        for name, column in zip(table.column_names, table.columns, strict=True)
        if pa.types.is_dictionary(column.type) and column.type.ordered
    }
