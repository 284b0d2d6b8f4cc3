"""Opening the files that audit.toml names beside the catalog."""

from collections.abc import Mapping
from typing import NamedTuple

from gaplens.data.columns import Names, Table
from gaplens.data.files import Sheet, locate


class UserFiles(NamedTuple):
    base: str  # the folder that relative paths start from
    encoding: str
    decimal: str | None  # the decimal mark, if the settings state it
    sheets: Mapping[str, Sheet] = {}  # tables in memory, by the names that stand for their paths

    def locate(self, path: str) -> str:
        """Makes a path or URL from audit.toml absolute."""
        return locate(path, self.base)

    def table(self, path: str, names: Names) -> Table:
        """`names` has the headings that each role's column may have."""
        return Table(self.sheets.get(path) or self.locate(path), self.encoding, names)
