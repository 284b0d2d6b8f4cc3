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
    """Where the folder is there, its photos are read, and no URL is fetched."""
    folder = posixpath.splitext(sheet.location)[0]
    is_its_table = {"key", "status", "url"}.issubset(sheet.header) and not sheet.photo_columns
    if not (is_its_table and is_folder(folder)):
        return
    photos = {
        posixpath.splitext(path)[0]: Photo(locate(path, folder))
        for path in files_under(folder)
        if suffix_of(path) in SUFFIXES
    }
    records = {number: dict(zip(sheet.header, cells, strict=True)) for number, cells in sheet.rows}
    for number, record in records.items():
        record["image"] = photos.get(record["key"])
        # The last name for an id. So the table has the same ids with the folder and without it.
        record.setdefault("photo_id", record["url"])
        if fault := download_fault(record) or (None if record["image"] else MISSING):
            sheet.faults[number] = fault
    sheet.header = list(dict.fromkeys([*sheet.header, "image", "photo_id"]))
    sheet.rows = [(number, list(record.values())) for number, record in records.items()]
    sheet.photo_columns = ["image"]
