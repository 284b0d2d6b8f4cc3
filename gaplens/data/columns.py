"""Which column of a file plays which role."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from itertools import chain, compress
from typing import Any, Literal

from gaplens.base.errors import InputError, some, suggest
from gaplens.data.files import ListedClasses, Request, Sheet, as_text, distinct_cells, map_cells
from gaplens.data.formats import read_sheet
from gaplens.data.numerals import plain_whole
from gaplens.data.paper_columns import PAPER_ROLES

Names = Mapping[str, Sequence[str]]  # for each role, the names that its column may have
Overrides = Mapping[str, str | list[str] | Literal[False]]

CLUSTER = "household"  # the cluster's role, as messages and audit.toml spell it
WEIGHT = "sample_weight"  # the role of the sampling weights, which audit.toml calls `weight`
# Letter case and punctuation are ignored. Where a file has two names of one role, the earlier wins.
CATALOG_NAMES: Names = {
    "image_id": ["image_id", "id", "photo_id"],
    "path": [
        *["imageRelPath", "path", "file_path", "image_path", "file_name", "file"],
        *["image", "photo", "image_url", "url", "img_path", "img_filename"],
    ],
    "topics": ["topics", "topic", "labels", "label", "object"],
    CLUSTER: ["household", "household_id", "place", "cluster", "cluster_id"],
    WEIGHT: ["sample_weight"],  # a bare `weight` may be a person's
    "mask": ["mask", "mask_path", "segmentation", "seg"],
    "question": ["question"],
    **PAPER_ROLES,
}
# ChestX-ray14's name for its files. It may also count rows, so any other name wins.
LAST_ID_NAME = "image_index"
ID_NAMES = [*CATALOG_NAMES["image_id"], *CATALOG_NAMES["path"], LAST_ID_NAME]
PAIR_ID_NAMES = ["pair_id", "id", "pair"]
# What spreadsheets, databases and people write for no value. NA is Namibia, and None is an answer.
_PLACEHOLDERS = {
    *["n/a", "null", "nan", "<na>", "\\n", "(missing)", "-", "--", "\N{EN DASH}", "\N{EM DASH}"],
    *["#n/a", "#null!", "#ref!", "#value!", "#name?", "#num!", "#div/0!"],
}
_NUMBER_OR_TRUTH = re.compile(r"[-+]?([0-9.,]+(e[-+][0-9]+)?|inf)|true|false")
_WHOLE_WITH_COMMA = re.compile(r"-?[0-9]+,0")


def role_of(name: str) -> str:
    """The role that a key of [dataset.columns] means. Any of a role's usual names will do."""
    if plain_name(name) == "weight":
        return WEIGHT
    for role, names in CATALOG_NAMES.items():
        if plain_name(name) in map(plain_name, names):
            return role
    raise InputError(
        f'[dataset.columns] has no role {name!r}. Write role = "your column". '
        + suggest(name, [*CATALOG_NAMES, "cluster", "weight"])
    )


def with_overrides(overrides: Overrides) -> Names:
    """The names to look for in each role, once [dataset.columns] has been applied."""
    for key, column in overrides.items():
        if column is False and role_of(key) not in (CLUSTER, WEIGHT):
            raise InputError(
                f"[dataset.columns] {key} takes a column. Only `cluster` and `weight` can be false."
            )
    given = {role_of(key): [c] if isinstance(c, str) else [] for key, c in overrides.items()}
    given |= label_columns(overrides)
    taken = {plain_name(column) for columns in given.values() for column in columns}
    free = {
        r: [n for n in names if plain_name(n) not in taken] for r, names in CATALOG_NAMES.items()
    }
    return free | given


def label_columns(overrides: Overrides) -> dict[str, list[str]]:
    """A role for each column of zeros and ones, where `topics` is a list of them."""
    columns = []
    for key, named in overrides.items():
        if isinstance(named, list) and role_of(key) != CLUSTER:
            if role_of(key) != "topics":
                raise InputError(f"[dataset.columns] {key} takes one column, not a list.")
            columns = named
    for name, count in Counter(map(plain_name, columns)).items():
        if count > 1:
            raise InputError(f"[dataset.columns] lists the label {name!r} twice. Remove one.")
    return {f"the label {column!r}": [column] for column in columns}


def cluster_columns(overrides: Overrides) -> list[str]:
    """The columns of a pair's two people, where `cluster` is a list."""
    for key, named in overrides.items():
        if isinstance(named, list) and role_of(key) == CLUSTER:
            if len(named) != 2 or plain_name(named[0]) == plain_name(named[1]):
                raise InputError(
                    f"[dataset.columns] {key} takes one column, or the two of a pair's people."
                )
            return named
    return []


class Table:
    """A file whose columns are addressed by role."""

    def __init__(
        self,
        location: str | Sheet,
        encoding: str,
        names: Names,
        npy_columns: Sequence[str] | None = None,
        may_be_empty: bool = False,
    ) -> None:
        known = {plain_name(name) for options in names.values() for name in options}
        self.sheet: Sheet = (
            location
            if isinstance(location, Sheet)
            else read_sheet(
                Request(location, encoding, lambda n: plain_name(n) in known, npy_columns)
            )
        )
        if not (self.sheet.row_numbers or may_be_empty):
            raise InputError(f"{location} has no rows. Give it a header and at least one row.")
        self._names: dict[str, Sequence[str]] = {}
        self._whole_sheet = self.sheet  # as it was before `keep_rows`
        self.positions: dict[str, int] = {}  # of each role's column in the header
        self.placeholders: dict[str, Counter[str]] = {}  # those that `values` has met, by column
        self.parts: Sequence[Table] = []  # all files of the catalog, if this is one of them
        self.add_roles(names)

    def add_roles(self, names: Names) -> None:
        """Gives each role to the first of its names that the file has."""
        self._names.update(names)
        header = [plain_name(name) for name in self.sheet.header]
        for role, options in names.items():
            if present := [name for name in options if plain_name(name) in header]:
                if header.count(plain_name(present[0])) > 1:
                    raise InputError(
                        f"{self.sheet.location} has two {present[0]!r} columns. Rename one."
                    )
                self.positions[role] = header.index(plain_name(present[0]))

    def require(self, roles: Iterable[str], remedy: str = "Rename or add the column.") -> None:
        for role in roles:
            if role not in self.positions:
                raise InputError(
                    f"{self.sheet.location} has no column for {role} (looked for "
                    f"{some(dict.fromkeys(self._names[role]))}). Its columns are "
                    f"{some(map(repr, self.sheet.header), 20)}.\n{remedy.format(role=role)}"
                )

    def column(self, role: str) -> list[Any]:
        """The cells as they are, or None in each row if no column has this role."""
        return self.cells_at(self.positions.get(role))

    def values(self, role: str) -> list[Any]:
        """The cells, with None for placeholders like `N/A`. `NA` is one only among numbers."""
        cells = self.column(role)
        texts = {cell for cell in distinct_cells(cells) if isinstance(cell, str)}
        blanks = {text for text in texts if text.strip().casefold() in _PLACEHOLDERS}
        missing = {text for text in texts if text.strip() == "NA"}
        if missing and self._holds_numbers(role):
            blanks |= missing
        cells = self._without_decimal_commas(cells, texts - blanks)
        if not blanks:
            return cells
        is_blank = [isinstance(cell, str) and cell in blanks for cell in cells]
        self.placeholders[self.heading(role) or role] = Counter(
            map(str.strip, compress(cells, is_blank))
        )
        return [None if blank else cell for cell, blank in zip(cells, is_blank, strict=True)]

    def names(self, role: str) -> list[str]:
        """The values as text, in which a whole number has one spelling."""
        if role not in self.positions:
            return [""] * len(self.row_numbers)
        return map_cells(lambda cell: plain_whole(as_text(cell)), self.values(role))

    def ids(self, role: str = "image_id") -> list[str]:
        """The cells as text, like `names`, except that no id is taken for a placeholder."""
        cells = self.column(role)
        cells = self._without_decimal_commas(cells, (c for c in cells if isinstance(c, str)))
        return list(map(plain_whole, map(as_text, cells)))

    def other_ids(self) -> dict[str, list[str]]:
        """The columns that could name an image but are not the id, by their plain names."""
        usual = set(map(plain_name, ID_NAMES))
        return {
            plain_name(name): [plain_whole(as_text(cell)) for cell in self.cells_at(at)]
            for at, name in enumerate(self.sheet.header)
            if plain_name(name) in usual
            and at != self.positions.get("image_id")
            and name not in self.sheet.photo_columns
        }

    def cells_at(self, at: int | None) -> list[Any]:
        """The sheet's own list of cells, which the caller must not change."""
        return [None] * len(self.row_numbers) if at is None else self.sheet.columns[at]

    def keep_rows(self, is_kept: Iterable[bool]) -> None:
        positions = list(compress(range(len(self.row_numbers)), is_kept))
        if len(positions) < len(self.row_numbers):
            self.sheet = self.sheet.take(positions)

    def forget_rows(self, positions: Collection[int]) -> None:
        """Drops rows as if the file never had them. It must come before any `keep_rows`."""
        self.keep_rows(at not in positions for at in range(len(self.row_numbers)))
        self._whole_sheet = self.sheet

    @property
    def has_removed_rows(self) -> bool:
        return len(self.row_numbers) < len(self._whole_sheet.row_numbers)

    def removed_rows(self) -> "Table":
        """A table of the rows that `keep_rows` has removed."""
        removed, kept = copy(self), set(self.row_numbers)
        removed.sheet = self._whole_sheet
        removed.keep_rows(number not in kept for number in removed.row_numbers)
        return removed

    def _holds_numbers(self, role: str) -> bool:
        """Whether the column has no words. If it is empty, the catalog's other files decide."""
        for table in (self, *self.parts):
            texts = {as_text(cell).casefold() for cell in distinct_cells(table.column(role))}
            if values := texts - _PLACEHOLDERS - {"", "na"}:
                return all(map(_NUMBER_OR_TRUTH.fullmatch, values))
        return False

    def _without_decimal_commas(self, cells: list[Any], texts: Iterable[str]) -> list[Any]:
        """Where commas are not the delimiter, a column of `1,0` and `2,0` means 1 and 2."""
        texts = filter(str.strip, texts)
        if self.sheet.delimiter in (",", None) or not all(map(_WHOLE_WITH_COMMA.fullmatch, texts)):
            return cells
        return [cell.removesuffix(",0") if isinstance(cell, str) else cell for cell in cells]

    def heading(self, role: str) -> str | None:
        """The column's name as the file spells it."""
        return self.sheet.header[self.positions[role]] if role in self.positions else None

    @property
    def row_numbers(self) -> list[int]:
        return self.sheet.row_numbers

    @property
    def listed_classes(self) -> ListedClasses | None:
        """The classes that the file lists for its column of labels."""
        return self.sheet.listed_classes.get(self.heading("topics") or "")

    @property
    def unused_columns(self) -> list[str]:
        used = self.positions.values()
        return [name for at, name in enumerate(self.sheet.header) if name and at not in used]


def plain_name(name: str) -> str:
    """A column's name without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", name.casefold()) or name


def first_heading(tables: Sequence[Table], role: str) -> str | None:
    """The name of the role's column, in the first table that has one."""
    return next(filter(None, (table.heading(role) for table in tables)), None)


def all_names(tables: Sequence[Table], role: str) -> list[str]:
    return list(chain.from_iterable(table.names(role) for table in tables))


def all_values(tables: Sequence[Table], role: str) -> list[Any]:
    return list(chain.from_iterable(table.values(role) for table in tables))
