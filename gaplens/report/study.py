"""The interface through which a study, such as the paper, adds to the report.

The caller passes the study in, because the report is a lower layer and cannot import it.
"""

from typing import TYPE_CHECKING, NamedTuple, Protocol

from gaplens.warehouse import Database, Record

if TYPE_CHECKING:
    from gaplens.report.exhibits import ExhibitSet, View


class OwnFinding(NamedTuple):
    """A study's own account of a gap, such as rich homes minus poor ones."""

    verdict: str  # the sentence to use if the gap is significant
    details: list[str]  # the first sentence gives the gap and its interval
    source: str  # the table that it comes from
    is_sure: bool  # whether the gap is significant


class Study(Protocol):
    """A module that defines these names. `gaplens.paper.report.study` is the only one so far."""

    CARD_TABLES: list[str]  # the study's tables that a model card's JSON includes

    def finding(self, database: Database, dimension: str, metric: Record) -> OwnFinding | None:
        """The study's finding for a dimension and a row of `model_metrics`, if it has one."""

    def sets_aside(self, database: Database) -> list[str]:
        """The study's metrics that do not suit this audit. Headlines and cards leave them out."""

    def name_of(self, dimension: Record) -> str:
        """What the headings of a model card call this row of `dimensions`."""

    def warnings(self, database: Database) -> list[str]:
        """Sentences on what the study assumed about the input, or could not do with it."""

    def legend(self, database: Database) -> str:
        """A sentence that explains the names of the groups in the study's exhibits."""

    def exhibits(self, view: "View") -> "dict[str, list[ExhibitSet]]":
        """The exhibits for the view's model, or for the whole audit if it has none. The keys are
        their places in the page: `paper` or `collecting`."""
