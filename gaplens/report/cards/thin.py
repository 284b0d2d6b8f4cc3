"""A card is published, and a thin level may be one person. So a card has no figure for a thin
level, unless that level is surely worse in that metric."""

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
    """Of a table in the card's JSON. A contrast with a thin side tells that side's figure too."""
    if table.endswith("_overall"):
        return rows
    if table == "estimates":
        withheld = {_place(row) for row in facts.rows(_WITHHELD, {"model": model}, "model")}
        return [row for row in rows if _place(row) not in withheld]
    return [row for row in rows if not row.get("is_thin_evidence") or row.get("is_sure")]


def left_out_note(facts: Facts, count: int) -> str:
    if not count:
        return ""
    return (
        f"{counted(count, 'group')} with results for fewer than "
        f"{counted(facts.counts['min_households'], facts.noun)} {'is' if count == 1 else 'are'} "
        "left out, because a figure for so few is unreliable and could describe one person."
    )


def _place(row: Record) -> tuple[str, ...]:
    return tuple(row[key] for key in ("prompt", "metric", "dimension", "level"))
