"""img2dataset's table of a shard, `00000.parquet`, and its photos in the folder `00000`."""

import posixpath
from collections.abc import Mapping
from typing import Any

from embeddings.photos.decode import SUFFIXES
from embeddings.photos.files import MISSING, Photo
from embeddings.photos.signatures import without_signatures
from embeddings.photos.storage import suffix_of
from gaplens.data.files import Sheet, files_under, is_folder, locate


def download_fault(record: Mapping[str, Any]) -> str | None:
    if record.get("status", "success") == "success":
        return None
    reason = record.get("error_message") or record["status"]
    return without_signatures(f"img2dataset has no photo: {reason}")


def add_downloads(sheet: Sheet) -> None:
    """If this is img2dataset's table and its folder is there, adds the downloaded photos as the
    column `image`, so that no URL is fetched."""
    folder = posixpath.splitext(sheet.location)[0]
    is_its_table = {"key", "status", "url"}.issubset(sheet.header) and not sheet.photo_columns
    if not (is_its_table and is_folder(folder)):
        return
    photos = {
        posixpath.splitext(path)[0]: Photo(locate(path, folder))
        for path in files_under(folder)
        if suffix_of(path) in SUFFIXES
    }
    columns = dict(zip(sheet.header, sheet.columns, strict=True))
    columns["image"] = [photos.get(key) for key in columns["key"]]
    # `photo_id` is the last choice for an id. With it, the ids are the URLs whether or not the
    # folder is there.
    columns.setdefault("photo_id", list(columns["url"]))
    for number, *cells in zip(sheet.row_numbers, *columns.values(), strict=True):
        record = dict(zip(columns, cells, strict=True))
        if fault := download_fault(record) or (None if record["image"] else MISSING):
            sheet.faults[number] = fault
    sheet.set_columns(columns)
    sheet.photo_columns = ["image"]
