"""A column and some notes that several of the paper's exhibits share."""

from gaplens.base.errors import counted
from gaplens.paper.report.phrases import QUARTILES, income_ranges
from gaplens.report.exhibits import Column, Exhibit, View
from gaplens.warehouse import Database

QUARTILE = Column("quartile", "quartile", lambda row: row["quartile"] or "", QUARTILES)


def legend(database: Database, exhibit: Exhibit) -> str:
    """The quartiles' income ranges, if the exhibit is by income."""
    is_by_income = any("quartile" in column or "poor" in column for column in exhibit.rows[0])
    return income_ranges(database) if is_by_income else ""


def own_values_note(view: View, name: str) -> str:
    """Says how many images a metric's results by topic rest on, if that is not all of them."""
    [metric] = view.rows("model_metrics", "and metric = ?", name)
    if metric["images_by_topic"] == metric["images"]:
        return ""
    return (
        f"By topic, {metric['wording']} counts the {metric['images_by_topic']:,} of "
        f"{counted(metric['images'], 'image')} whose value is one topic's own."
    )
