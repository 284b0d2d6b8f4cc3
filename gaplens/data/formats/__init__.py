"""The catalog formats. Each is one file here, and one line of FORMATS."""

from collections.abc import Callable
from typing import NamedTuple

from embeddings.photos.files import ARROW_SUFFIXES
from embeddings.photos.storage import (
    UNPACKERS,
    forget_listings,
    is_file,
    is_web,
    reading,
    suffix_of,
    unpacked_suffix,
)
from gaplens.base.errors import InputError
from gaplens.data.files import Request, Sheet, as_text, expand, files_under, is_folder
from gaplens.data.formats import (
    class_folders,
    delimited,
    hugging_face,
    json_lines,
    webdataset,
    workbook,
)
from gaplens.data.links import conceal_signatures


class Format(NamedTuple):
    suffixes: list[str]  # "/" stands for a folder that is read as a whole
    read: Callable[[Request], Sheet]
    # Given a folder and its files, what to read, if the folder is laid out in this format.
    find: Callable[[str, list[str]], list[str]] = lambda folder, files: []
    is_text: bool = False  # then it may be compressed


# A folder is of the first format that finds something in it.
FORMATS = [
    Format([".csv", ".tsv", ".txt", ""], delimited.read, is_text=True),
    Format([".xlsx"], workbook.read),
    Format([".jsonl", ".ndjson"], json_lines.read, is_text=True),
    Format([".tar"], webdataset.read, webdataset.find),
    Format([".parquet", ".pq", *ARROW_SUFFIXES], hugging_face.read, hugging_face.find),
    Format(["/"], class_folders.read, class_folders.find),
]


def catalog_files(location: str) -> list[str]:
    """What a file, a pattern or a folder stands for."""
    forget_listings()  # each run starts here
    found = expand(location)
    if found != [location]:
        return [each for match in found for each in (_in(match) if is_folder(match) else [match])]
    return _in(location) if is_folder(location) else found


def read_sheet(request: Request) -> Sheet:
    location = request.location
    suffix = "/" if location.endswith("/") else unpacked_suffix(location)
    formats = [each for each in FORMATS if each.is_text or suffix_of(location) not in UNPACKERS]
    read = next((each.read for each in formats if suffix in each.suffixes), None)
    if read is None:
        raise InputError(
            f"{location}: save it as .csv, .tsv, .xlsx, .jsonl, .parquet, .arrow or .tar. Only "
            f"CSV, TSV and JSON Lines may be compressed, as {', '.join(UNPACKERS)}."
            if is_file(location)
            else f"There is no file at {location}. Correct its path."
        )
    with reading(location):
        sheet = read(request)
    sheet.rows = [row for row in sheet.rows if sheet.photo_columns or any(map(as_text, row[1]))]
    conceal_signatures(sheet)
    return sheet


def _in(folder: str) -> list[str]:
    files = files_under(folder)
    for each in FORMATS:
        if found := each.find(folder, files):
            return found
    raise InputError(
        f"{folder} holds no WebDataset shards, Hugging Face dataset or folders of photos. Name the "
        "catalog file itself."
        + " A web server lists no files, so shards need an nshards.txt that you may read."
        * is_web(folder)
    )
