"""An exhibit is a figure, table or gallery that is also a file. Any audit has this folder's."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from gaplens.config import Report
from gaplens.report.phrases import Format, with_interval
from gaplens.report.thumbnails import Thumbnails
from gaplens.warehouse import Database, Record, records

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Unsupported(Exception):
    """The inputs cannot support an exhibit. The message ends the sentence `Left out: ...`."""


class Column(NamedTuple):
    heading: str
    key: str  # what it sorts by
    show: Callable[[Record], str]
    order: Sequence[str] = ()  # of its texts, where that is not the alphabet's


class Strip(NamedTuple):
    """A row of a gallery."""

    heading: str
    photos: list[tuple[str, str]]  # image ids and captions


@dataclass
class Exhibit:
    """A figure, a table or a gallery, with the rows behind it."""

    source: str
    rows: list[Record]
    note: str = ""
    draw: "partial[Figure] | None" = None
    columns: Sequence[Column] = ()
    gallery: dict[str, list[Strip]] = field(default_factory=dict)


@dataclass
class View:
    """The warehouse as one model's exhibits see it, or with no model as the whole audit does."""

    database: Database
    summary: Record
    chosen: Report
    thumbnails: Thumbnails
    model: str | None = None

    def query(self, sql: str, *parameters: object) -> list[Record]:
        return records(self.database, sql, *parameters)

    def photos(self, image_ids: Collection[str]) -> dict[str, bytes]:
        found = self.thumbnails.of(image_ids)
        require(found, "the photos are not at hand")
        return found

    def rows(self, table: str, rest: str = "", *parameters: object) -> list[Record]:
        """The model's rows under the default prompt. `rest` goes on after a condition."""
        where = f"from {table} where model = ? and prompt = 'default' {rest}"
        return self.query(where, self.model, *parameters)

    @property
    def noun(self) -> str:
        """What a cluster is called."""
        return str(self.summary["cluster_noun"])


class Slot(NamedTuple):
    """An exhibit's place in the report."""

    name: str  # of its files
    title: str
    make: Callable[[View], Exhibit]


Legend = Callable[[View, Exhibit], str]  # for an exported figure's footer


class ExhibitSet(NamedTuple):
    title: str
    introduction: str
    slots: list[Slot]
    legend: Legend | None = None


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Unsupported(otherwise)


def plain(key: str, heading: str | None = None, show: Callable[..., str] | None = None) -> Column:
    def cell(row: Record) -> str:
        value = row[key]
        if value is None or isinstance(value, bool):
            return "" if value is None else "yes" if value else "no"
        return show(value) if show else f"{value:,}" if isinstance(value, int) else str(value)

    return Column(heading or key.replace("_", " "), key, cell)


def ranged(key: str, show: Format, heading: str | None = None, prefix: str = "") -> Column:
    heading = f"{heading or key.replace('_', ' ')} (95%)"
    return Column(heading, key, lambda row: with_interval(row, key, show, prefix))


def money(value: float) -> str:
    return f"{value:,.0f}"
