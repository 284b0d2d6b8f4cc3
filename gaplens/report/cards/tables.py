"""A card's tables, as rows of text: the overall figures, and one table for each dimension."""

from typing import NamedTuple

from gaplens.base.directions import PHRASES
from gaplens.base.formatting import formats, with_interval
from gaplens.report import results
from gaplens.report.cards.thin import left_out_note, withheld_levels
from gaplens.report.findings.facts import SERIES, Facts
from gaplens.report.findings.thresholds import traded_rates
from gaplens.report.findings.who import OVERALL
from gaplens.report.phrases import directed, level_figure
from gaplens.report.readings import Reading, is_mirrored
from gaplens.warehouse import Record
from gaplens.warehouse.lookups import dimensions_in_order
from gaplens.warehouse.naming import in_dimension

_MOST_LEVELS, _MOST_METRICS = 30, 3


class GroupTable(NamedTuple):
    dimension: Record
    metrics: list[Record]
    levels: list[Record]  # the rows of `results.level_table` that are shown
    sure: set[str]  # the levels that are significantly worse in one of the metrics
    text: list[list[str]]
    note: str


def shown_metrics(facts: Facts, metrics: list[Record]) -> list[Record]:
    """The metrics that a card shows: the lead one, and those that are not set aside."""
    aside = facts.study.sets_aside(facts.database)
    return [m for m in metrics if m["is_lead"] or not (m["is_aside"] or m["metric"] in aside)]


def overall_rows(facts: Facts, metrics: list[Record]) -> list[tuple[Record, Record]]:
    """Each metric with its row of `estimates`."""
    return [
        (in_dimension(metric, "overall"), row)
        for metric in shown_metrics(facts, metrics)
        for row in facts.rows(OVERALL, metric, *SERIES)
        if row["estimate"] is not None
    ]


def overall_table(facts: Facts, metrics: list[Record]) -> list[list[str]]:
    table = [["metric", f"all {facts.unit}s (95% interval)", "meaning"]]
    for metric, row in overall_rows(facts, metrics):
        direction = f"{PHRASES[metric['direction']].capitalize()}."
        meaning = (metric["definition"] or "") if metric["is_built_in"] else direction
        figure = with_interval(row, "estimate", formats(metric)[0])
        table.append([metric["wording"], figure, meaning])
    return table


def group_tables(facts: Facts, metrics: list[Record]) -> list[GroupTable]:
    tables = []
    for dimension in dimensions_in_order(facts.database):
        found = (r for metric in metrics for r in facts.readings_of(metric))
        if own := [each for each in found if each.dimension == dimension["dimension"]]:
            tables.append(_group_table(facts, dimension, _worth_a_column(facts, own)))
    return tables


def _worth_a_column(facts: Facts, readings: list[Reading]) -> list[Reading]:
    """The readings that get a column: the first metric, the two errors that a threshold trades, the
    user's own metrics, and any with a significant gap."""
    first, *others = readings
    traded = [metric["metric"] for metric in traded_rates(facts, first.metric)]
    more = [each for each in others if each.metric["metric"] in traded]
    notable = (each for each in others if not each.metric["is_built_in"] or each.sure)
    more += [each for each in notable if each.metric["metric"] not in traded]
    return [first, *more][:_MOST_METRICS]


def _group_table(facts: Facts, dimension: Record, readings: list[Reading]) -> GroupTable:
    name, counts = dimension["dimension"], results.count_columns(facts.database)
    metrics = [in_dimension(each.metric, name) for each in readings]
    first, *others = (directed(metric, "95% interval") for metric in metrics)
    sides = _verdict_columns(readings[0])
    every = results.level_table(facts.database, metrics, name)
    withheld = {metric["metric"]: withheld_levels(facts, metric, name) for metric in metrics}
    shown = _without_figures(every, withheld)
    levels, cut = results.worst_levels(shown, metrics[0], _MOST_LEVELS)
    sure = {row["level"] for each in readings for rows in each.sure for row in rows}
    # Very small levels sort last, so put back any that was cut though it is significantly worse.
    thin = (row for row in shown if row["clusters"] < facts.counts["min_households"])
    levels += [row for row in thin if row not in levels and row["level"] in sure]
    text = [[name, *counts, first, *sides, *others]]
    for row in levels:
        figure, *more = (
            f"too few {facts.noun}s"
            if row["level"] in withheld[metric["metric"]]
            else level_figure(metric, row, facts.noun)
            for metric in metrics
        )
        sizes = (f"{row[key]:,}" for key in counts.values())
        told = (cells.get(row["level"], "") for cells in sides.values())
        text.append([row["label"], *sizes, figure, *told, *more])
    note = " ".join(filter(None, [cut, left_out_note(facts, len(every) - len(shown))]))
    return GroupTable(dimension, metrics, levels, sure, text, note)


def _without_figures(levels: list[Record], withheld: dict[str, set[str]]) -> list[Record]:
    """Blanks each metric's estimate in the levels withheld for it, and drops a level with none."""
    blanked = (
        row | {f"{name} estimate": None for name in withheld if row["level"] in withheld[name]}
        for row in levels
    )
    return [row for row in blanked if any(row[f"{n} estimate"] is not None for n in withheld)]


def _verdict_columns(reading: Reading) -> dict[str, dict[str, str]]:
    """For each column's heading, each level's verdict with its difference and interval."""
    change, unit = formats(reading.metric)[1], ", in points" if reading.metric["is_percent"] else ""
    return {
        f"against {rows[0]['against_label']}{unit}": {
            row["level"]: f"{_verdict(row, reading.metric)}: "
            + with_interval(row, "difference", change)
            for row in rows
            if row["is_sure"] or not row["is_thin_evidence"]
        }
        for rows in reading.sides
    }


def _verdict(contrast: Record, metric: Record) -> str:
    if is_mirrored(contrast, metric):
        return "opposite sign"
    is_possible = contrast["verdict"] == "worse" and not contrast["is_sure"]
    return "possibly worse" if is_possible else str(contrast["verdict"])
