"""What every format is read into, and where a catalog's files are."""

import glob
import os
import posixpath
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import quote

from embeddings.photos.signatures import SignedUrl, concealed, signed
from embeddings.photos.storage import file_system, is_web, reading, without_query

Row = tuple[int, Sequence[Any]]
IsKnown = Callable[[str], bool]


class Request(NamedTuple):
    location: str
    encoding: str
    is_known: IsKnown  # recognises column names, which tells the header from a title above it
    npy_columns: Sequence[str] | None = None


@dataclass
class ListedClasses:
    """All the classes that a label column chooses from, as the dataset itself lists them."""

    wordings: dict[str, str]  # for each topic, its class name as typed
    templates: list[str] = field(default_factory=list)


@dataclass
class Sheet:
    location: str
    header: list[str]
    rows: list[Row]  # numbered as the user's editor would show them
    name: str = ""  # what messages and default ids call the file
    folder: str = ""  # where its paths start
    delimiter: str | None = None
    # Their cells are Photos inside the file, or paths.
    photo_columns: list[str] = field(default_factory=list)
    has_local_ids: bool = False  # another file may use them for other photos
    faults: dict[int, str] = field(default_factory=dict)  # by row number
    tasks: dict[str, ListedClasses] = field(
        default_factory=dict
    )  # by column, the usual label first
    groups: list[str] = field(default_factory=list)  # columns to compare by, if the user names none
    classes: dict[str, list[str]] = field(default_factory=dict)  # by column, as it numbers them
    orders: dict[str, list[Any]] = field(default_factory=dict)  # by column of ordered categories
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        # A login holds for the file's neighbours too, and a signature does not.
        folder, name = posixpath.split(without_query(signed(self.location)).replace(os.sep, "/"))
        self.name, self.folder = self.name or name, self.folder or concealed(folder)


def as_text(cell: object) -> str:
    """A cell as its author sees it: a spreadsheet's 7.0 is 7, and a missing value is blank."""
    if type(cell) is str:  # nearly every cell
        return cell.strip()
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell).strip()


def locate(path: str, base: str) -> str:
    """`path` from the folder `base`. Either may be an fsspec URL."""
    if "://" in path:
        return path if isinstance(path, SignedUrl) else concealed(path)
    if is_web(base):
        folder, mark, query = signed(base).partition("?")
        return concealed(posixpath.join(folder, quote(path)) + mark + query)
    if "://" in base:
        return posixpath.join(base, path)
    return os.path.abspath(os.path.join(base, os.path.expanduser(path)))


def expand(location: str) -> list[str]:
    """The files that a pattern such as `train-*.parquet` or `*/metadata.jsonl` stands for."""
    if "*" not in without_query(location) or os.path.exists(location):
        return [location]
    parts = location.replace(os.sep, "/").split("/")
    starred = [at for at, part in enumerate(parts) if "*" in part]
    patterns = [at for at in starred if not os.path.isdir("/".join(parts[: at + 1]))]
    if not patterns:  # the stars are in the names of real folders
        return [location]
    first = patterns[0]
    folder = "/".join(parts[:first]) or "/"
    return _matches(folder, "/".join(parts[first:])) or [location]


def is_folder(location: str) -> bool:
    """A web server cannot be asked, so there a folder's URL ends in a slash."""
    if is_web(location):
        return location.endswith("/")
    if "://" not in location:
        return os.path.isdir(location)
    with reading(location):
        system, path = file_system(location)
        return bool(system.isdir(path))


def files_under(folder: str) -> list[str]:
    """Paths from the folder, without hidden ones. A web server lists nothing."""
    if is_web(folder):
        return []
    with reading(folder):
        if "://" in folder:
            system, root = file_system(folder)
            found = [posixpath.relpath(path, root) for path in system.find(root)]
        else:  # unlike fsspec, glob follows links to folders
            paths = glob.glob("**", root_dir=folder, recursive=True)
            found = [p.replace(os.sep, "/") for p in paths if not os.path.isdir(f"{folder}/{p}")]
    return sorted(p for p in found if not any(s.startswith((".", "__")) for s in p.split("/")))


def _matches(folder: str, pattern: str) -> list[str]:
    """The folder is no pattern, whatever it holds."""
    if "://" not in folder:
        found = glob.glob(pattern, root_dir=folder, recursive=True)
        return [os.path.join(folder, path) for path in sorted(found)]
    with reading(folder):
        system, root = file_system(folder)
        found = system.glob(f"{glob.escape(root)}/{pattern}")
    return [system.unstrip_protocol(path) for path in sorted(found)]
