"""An exhibit is a figure, table or gallery that the report also exports as files.

The modules in this folder make the exhibits that every audit has. A `Study` can add its own.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from gaplens.base.formatting import Format, with_interval
from gaplens.config import Report
from gaplens.report import subjects
from gaplens.report.rendering import Drawing
from gaplens.report.results import matching
from gaplens.report.thumbnails import Thumbnails
from gaplens.warehouse import Database, Record, records


class Unsupported(Exception):
    """The inputs cannot support an exhibit. The message completes `Left out, because ...`."""


class Column(NamedTuple):
    """A column of an exhibit's table in the page."""

    heading: str
    key: str  # the field of the row that the column sorts by
    show: Callable[[Record], str]  # gives a row's cell
    order: Sequence[str] = ()  # the sort order of its values, if that is not alphabetical


class Strip(NamedTuple):
    """A row of photos in a gallery."""

    heading: str
    photos: list[tuple[str, str]]  # image ids and captions


@dataclass
class Exhibit:
    """Rows to export as CSV. They may also be shown as a figure, a table or a gallery."""

    source: str  # the warehouse tables that the rows come from, joined by " and "
    rows: list[Record]
    note: str = ""
    drawing: Drawing | None = None
    columns: Sequence[Column] = ()
    gallery: dict[str, list[Strip]] = field(default_factory=dict)  # by heading


@dataclass
class View:
    """All that an exhibit is made from. `model` is None for an exhibit of the whole audit."""

    database: Database
    summary: Record  # the row of `dataset_summary`
    settings: Report
    thumbnails: Thumbnails
    model: str | None = None

    def query(self, sql: str, *parameters: object) -> list[Record]:
        return records(self.database, sql, *parameters)

    def rows(self, table: str, rest: str = "", *parameters: object) -> list[Record]:
        """The table's rows for this model and the default prompt. `rest` is SQL that continues the
        `where` clause, such as `and topic = ? order by level`."""
        sql = f"from {table} where model = ? and prompt = 'default' {rest}"
        return self.query(sql, self.model, *parameters)

    def photos(self, image_ids: Collection[str]) -> dict[str, bytes]:
        """The thumbnails of those images that can be read. Raises `Unsupported` if none can."""
        found = self.thumbnails.of(image_ids)
        require(found, "the photos are not at hand")
        return found

    @cached_property
    def metrics(self) -> list[Record]:
        """The model's metrics under the default prompt. Its headline metric comes first."""
        return matching(subjects.metrics(self.database), model=self.model, prompt="default")


Maker = Callable[[View], Exhibit]
Need = Callable[[View], None]  # raises `Unsupported` if the audit lacks something
# Gives a sentence for an exported figure's footer that explains the names in the figure.
Legend = Callable[[Database, Exhibit], str]


class Slot(NamedTuple):
    name: str  # the stem of the exhibit's files
    title: str
    make: Maker
    needs: Sequence[Need] = ()


@dataclass
class ExhibitSet:
    """Exhibits that belong under one heading."""

    title: str
    introduction: str = ""
    legend: Legend | None = None
    slots: list[Slot] = field(default_factory=list)

    def add(self, name: str, title: str, *needs: Need) -> Callable[[Maker], None]:
        """A decorator that appends an exhibit to the set."""
        return lambda make: self.slots.append(Slot(name, title, make, needs))


def require(condition: object, otherwise: str) -> None:
    """Leaves the exhibit out unless the condition holds. `otherwise` is the reason to show."""
    if not condition:
        raise Unsupported(otherwise)


def plain(key: str, heading: str | None = None, show: Callable[..., str] | None = None) -> Column:
    """A column that shows one field. `show` formats its value."""

    def cell(row: Record) -> str:
        value = row[key]
        if value is None:
            return ""
        if isinstance(value, bool):
            return "yes" if value else "no"
        if show:
            return show(value)
        return f"{value:,}" if isinstance(value, int) else str(value)

    return Column(heading or key.replace("_", " "), key, cell)


def ranged(key: str, show: Format, heading: str | None = None, prefix: str = "") -> Column:
    """A column that shows an estimate and its interval, `PREFIXci_low` to `PREFIXci_high`."""
    heading = f"{heading or key.replace('_', ' ')} (95%)"
    return Column(heading, key, lambda row: with_interval(row, key, show, prefix))
