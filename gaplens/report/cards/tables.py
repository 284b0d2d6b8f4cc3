"""A card's tables, as rows of text: the overall figures, and one table for each dimension."""

from typing import NamedTuple

from gaplens.report import results
from gaplens.report.findings.facts import SERIES, Facts
from gaplens.report.findings.thresholds import traded_rates
from gaplens.report.findings.who import OVERALL
from gaplens.report.phrases import formats, level_figure, with_interval
from gaplens.report.readings import Reading
from gaplens.warehouse import Record
from gaplens.warehouse.naming import in_dimension

_MOST_LEVELS, _MOST_METRICS = 30, 3


class GroupTable(NamedTuple):
    dimension: Record
    metrics: list[Record]
    levels: list[Record]  # of `results.level_table`
    text: list[list[str]]
    note: str


def shown_metrics(facts: Facts, metrics: list[Record]) -> list[Record]:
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
    return [
        ["metric", f"all {facts.unit}s (95% interval)", "meaning"],
        *(
            [m["wording"], with_interval(row, "estimate", formats(m)[0]), m["definition"] or ""]
            for m, row in overall_rows(facts, metrics)
        ),
    ]


def group_tables(facts: Facts, metrics: list[Record]) -> list[GroupTable]:
    tables = []
    for dimension in results.dimensions_in_order(facts.database):
        found = (r for metric in metrics for r in facts.readings_of(metric))
        if own := [each for each in found if each.dimension == dimension["dimension"]]:
            tables.append(_group_table(facts, dimension, _worth_a_column(facts, own)))
    return tables


def _worth_a_column(facts: Facts, readings: list[Reading]) -> list[Reading]:
    """The first metric, a threshold's two errors, the user's own, and any with a sure gap."""
    first, *others = readings
    traded = [metric["metric"] for metric in traded_rates(facts, first.metric)]
    more = [each for each in others if each.metric["metric"] in traded]
    more += [
        each
        for each in others
        if each not in more and (not each.metric["is_built_in"] or each.sure)
    ]
    return [first, *more][:_MOST_METRICS]


def _group_table(facts: Facts, dimension: Record, readings: list[Reading]) -> GroupTable:
    name, counts = dimension["dimension"], results.count_columns(facts.database)
    metrics = [in_dimension(each.metric, name) for each in readings]
    first, *others = (f"{metric['wording']} (95% interval)" for metric in metrics)
    sides = _verdict_columns(readings[0])
    levels = results.level_table(facts.database, metrics, name)
    levels, cut = results.worst_levels(levels, metrics[0], _MOST_LEVELS)
    text = [[name, *counts, first, *sides, *others]]
    for row in levels:
        figure, *more = (level_figure(metric, row, facts.noun) for metric in metrics)
        sizes = (f"{row[key]:,}" for key in counts.values())
        told = (cells.get(row["level"], "") for cells in sides.values())
        text.append([row["label"], *sizes, figure, *told, *more])
    return GroupTable(dimension, metrics, levels, text, cut)


def _verdict_columns(reading: Reading) -> dict[str, dict[str, str]]:
    """By heading, each level's verdict with the difference that it follows from."""
    change, unit = formats(reading.metric)[1], ", in points" * reading.metric["is_percent"]
    return {
        f"against {rows[0]['against_label']}{unit}": {
            row["level"]: f"{_verdict(row)}: {with_interval(row, 'difference', change)}"
            for row in rows
            if row["ci_low"] is not None
        }
        for rows in reading.sides
    }


def _verdict(contrast: Record) -> str:
    is_possible = contrast["verdict"] == "worse" and not contrast["is_sure"]
    return "possibly worse" if is_possible else str(contrast["verdict"])
