"""What every format is read into, and where a catalog's files are."""

import glob
import os
import posixpath
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple, Self, TypeVar
from urllib.parse import quote

import pyarrow as pa
import pyarrow.compute as pc

from embeddings.photos.signatures import SignedUrl, concealed, signed
from embeddings.photos.storage import file_system, is_web, reading, without_query

Result = TypeVar("Result")
IsKnown = Callable[[str], bool]


class Request(NamedTuple):
    """What a format is told about the file to read."""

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
    """One file's cells, by column. They are Python values, since a column may mix types."""

    location: str
    header: list[str] = field(default_factory=list)
    columns: list[list[Any]] = field(default_factory=list)  # one for each name in the header
    row_numbers: list[int] = field(default_factory=list)  # as the user's editor would show them
    overlong_rows: set[int] = field(default_factory=set)  # those with more cells than the header
    faults: dict[int, str] = field(default_factory=dict)  # why a row cannot be used, by its number
    name: str = ""  # what messages and default ids call the file
    folder: str = ""  # where its relative paths start
    delimiter: str | None = None
    has_local_ids: bool = False  # true if another file may use the same ids for other photos
    # The columns whose cells are images inside the file, as Photos, or else their paths.
    photo_columns: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)  # columns to compare by, if the user names none
    # These three are keyed by column. The first with listed classes is the default label.
    listed_classes: dict[str, ListedClasses] = field(default_factory=dict)
    classes: dict[str, list[str]] = field(default_factory=dict)  # in the order of their numbers
    orders: dict[str, list[Any]] = field(default_factory=dict)  # of ordered categories
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        # The folder keeps a URL's login, which holds for its other files, but not its signature.
        folder, name = posixpath.split(without_query(signed(self.location)).replace(os.sep, "/"))
        self.name, self.folder = self.name or name, self.folder or concealed(folder)

    def set_columns(self, columns: Mapping[str, list[Any]]) -> Self:
        """Fills the sheet with these columns, and numbers its rows from 1."""
        self.header, self.columns = list(columns), list(columns.values())
        self.row_numbers = list(range(1, max(map(len, self.columns), default=0) + 1))
        return self

    def take(self, positions: Sequence[int]) -> Self:
        """A sheet with the rows at these positions, which keep their numbers."""
        numbers, *columns = (
            list(map(cells.__getitem__, positions)) for cells in (self.row_numbers, *self.columns)
        )
        overlong = self.overlong_rows.intersection(numbers)
        return replace(self, columns=columns, row_numbers=numbers, overlong_rows=overlong)


def as_text(cell: object) -> str:
    """A cell as its author sees it: a spreadsheet's 7.0 is 7, and a missing value is blank."""
    if type(cell) is str:  # nearly every cell
        return cell.strip()
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell).strip()


def map_cells(function: Callable[[Any], Result], cells: Iterable[Any]) -> list[Result]:
    """The function's result for each cell. It is called only once for each distinct text or
    whole number."""
    cached = cache(function)
    return [cached(cell) if type(cell) in (str, int) else function(cell) for cell in cells]


def distinct_cells(cells: Sequence[Any]) -> Collection[Any]:
    """The cells without repeats. A column that has lists or records is returned whole."""
    try:
        return dict.fromkeys(cells)
    except TypeError:
        return cells


def texts_like(cells: Collection[Any], pattern: str) -> set[str]:
    """The texts among the cells that match the pattern, apart from spaces around them. Arrow does
    the matching, which is several times faster on a million ids."""
    texts = pa.array([cell for cell in cells if type(cell) is str], pa.large_string())
    return set(texts.filter(pc.match_substring_regex(texts, rf"^\s*(?:{pattern})\s*$")).to_pylist())


def below_common_folder(paths: Sequence[str]) -> list[str]:
    """Each path without the leading folders that all of them share."""
    start = posixpath.commonprefix(list(paths)).rfind("/") + 1
    return [path[start:] for path in paths]


def locate(path: str, base: str) -> str:
    """`path` made absolute, starting from the folder `base`. Either may be an fsspec URL."""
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
    """A web server cannot be asked this, so a web URL is a folder if it ends in a slash."""
    if is_web(location):
        return location.endswith("/")
    if "://" not in location:
        return os.path.isdir(location)
    with reading(location):
        system, path = file_system(location)
        return bool(system.isdir(path))


def files_under(folder: str) -> list[str]:
    """The relative paths of all files but hidden ones. A web server lists none."""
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
    """The paths in the folder that match. Marks such as `[` in the folder's name are literal."""
    if "://" not in folder:
        found = glob.glob(pattern, root_dir=folder, recursive=True)
        return [os.path.join(folder, path) for path in sorted(found)]
    with reading(folder):
        system, root = file_system(folder)
        found = system.glob(f"{glob.escape(root)}/{pattern}")
    return [system.unstrip_protocol(path) for path in sorted(found)]
