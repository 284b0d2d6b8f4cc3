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
from gaplens.data.files import Request, Sheet, expand, files_under, is_folder
from gaplens.data.formats import (
    class_folders,
    delimited,
    hugging_face,
    json_lines,
    webdataset,
    workbook,
)
from gaplens.data.formats.common import conceal_signatures, without_blank_rows


class Format(NamedTuple):
    suffixes: list[str]  # "/" stands for a folder that is read as a whole
    read: Callable[[Request], Sheet]
    # Takes a folder and its files. Returns those to read, or none if the layout is another.
    find: Callable[[str, list[str]], list[str]] = lambda folder, files: []
    is_text: bool = False  # only text files may be compressed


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
    """The files to read for a file, a pattern or a folder."""
    forget_listings()  # each run starts here, and remote folders may have changed since the last
    files = []
    for match in expand(location):
        files += _files_in(match) if is_folder(match) else [match]
    return files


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
    if not sheet.photo_columns:
        sheet = without_blank_rows(sheet)
    conceal_signatures(sheet)
    return sheet


def _files_in(folder: str) -> list[str]:
    files = files_under(folder)
    for each in FORMATS:
        if found := each.find(folder, files):
            return found
    message = (
        f"{folder} holds no WebDataset shards, Hugging Face dataset or folders of photos. Name the "
        "catalog file itself."
    )
    if is_web(folder):
        message += " A web server lists no files, so shards need an nshards.txt that you may read."
    raise InputError(message)
