"""What a study adds to the report. Callers pass one in, so the report imports none."""

from typing import TYPE_CHECKING, NamedTuple, Protocol

from gaplens.warehouse import Database, Record

if TYPE_CHECKING:
    from gaplens.report.exhibits import ExhibitSet, View


class OwnFinding(NamedTuple):
    verdict: str  # a sentence for a gap that is sure
    details: list[str]  # its interval, and then any more
    source: str  # the table behind it
    is_sure: bool


class Study(Protocol):
    """A module with these names. A `metric` is a row of model_metrics, and so on."""

    CARD_TABLES: list[str]

    def finding(self, database: Database, dimension: str, metric: Record) -> OwnFinding | None:
        """Its own reading of this dimension, if it has one."""

    def sets_aside(self, database: Database) -> list[str]:
        """Its own metrics, where the audit is none of its kind. No headline or card names them."""

    def name_of(self, dimension: Record) -> str:
        """What a card's heading calls it."""

    def warnings(self, database: Database) -> list[str]:
        """What a reader must know about the input."""

    def legend(self, database: Database) -> str:
        """What the names in its exhibits mean."""

    def exhibits(self, view: "View") -> "dict[str, list[ExhibitSet]]":
        """Those of a model or of the whole audit, by their place in the page."""
