"""Keeps the figures of very small ("thin") levels out of a card.

A card is published, and such a level may be one person. Its figure is shown only in a metric in
which it is significantly worse.
"""

from operator import itemgetter

from gaplens.base.errors import counted
from gaplens.report.findings.facts import SLICE, Facts
from gaplens.warehouse import Record

_WITHHELD = """(
    select model, prompt, metric, dimension, level from estimates
    anti join (from contrasts where topic is null and is_sure)
        using (model, prompt, metric, dimension, level)
    where is_thin_evidence and dimension != 'overall'
)"""


def withheld_levels(facts: Facts, metric: Record, dimension: str) -> set[str]:
    return {
        row["level"] for row in facts.rows(_WITHHELD, metric | {"dimension": dimension}, *SLICE)
    }


def published_rows(facts: Facts, model: str, table: str, rows: list[Record]) -> list[Record]:
    """The rows of a table that the card's JSON may have. A contrast with a thin level on either
    side would reveal that level's figure, so it is left out too."""
    if table.endswith("_overall"):
        return rows
    if table == "estimates":
        place = itemgetter("prompt", "metric", "dimension", "level")
        withheld = {place(row) for row in facts.rows(_WITHHELD, {"model": model}, "model")}
        return [row for row in rows if place(row) not in withheld]
    return [row for row in rows if not row.get("is_thin_evidence") or row.get("is_sure")]


def left_out_note(facts: Facts, count: int) -> str:
    if not count:
        return ""
    return (
        f"{counted(count, 'group')} with results for fewer than "
        f"{counted(facts.counts['min_households'], facts.noun)} {'is' if count == 1 else 'are'} "
        "left out, because a figure for so few is unreliable and could describe one person."
    )
