"""The tables of a run's summary, as rows of text."""

from collections.abc import Sequence
from functools import partial

from gaplens.base.errors import counted
from gaplens.report import results, subjects
from gaplens.report.phrases import directed, level_estimate, level_figure, variant_name
from gaplens.warehouse import Database, Record
from gaplens.warehouse.lookups import summary
from gaplens.warehouse.naming import in_dimension

Table = list[list[str]]
Part = str | Table
_MOST_MODELS = 3
_VERBOSE_LEVELS, _VERBOSE_METRICS = 16, 2


def small_table(database: Database, dimension: str | None, most_levels: int) -> list[Part]:
    """The `levels_table` of one dimension, for the best models."""
    models = [row["model"] for row in subjects.models(database)]
    return levels_table(database, [*filter(None, [dimension])], most_levels, models, _MOST_MODELS)


def levels_table(
    database: Database,
    dimensions: Sequence[str],
    most_levels: int,
    models: Sequence[str],
    most_models: int | None = None,
) -> list[Part]:
    """The ranking metric in each level and overall, with a column for each model that has it."""
    every = subjects.metrics(database)  # the first is the one that ranks the models
    ranking = results.matching(every, metric=every[0]["metric"], prompt="default") if every else []
    by_model = {metric["model"]: metric for metric in ranking}
    if not (metrics := [by_model[name] for name in models if name in by_model][:most_models]):
        return []
    counts, names = results.unit_columns(database), [*dimensions, "overall"]
    heading = directed(in_dimension(metrics[0], names[0]), "95% interval")
    table = [[heading, *counts, *map(variant_name, metrics)]]
    for name in names:
        columns = [results.level_table(database, [metric], name) for metric in metrics]
        rows, more = columns[0], len(columns[0]) - most_levels
        if more > 0:  # take each model's worst level, then each one's second worst, and so on
            orders = (sorted(c, key=partial(results.level_merit, metrics[0])) for c in columns)
            by_level = {row["level"]: row for tier in zip(*orders, strict=False) for row in tier}
            rows = list(by_level.values())[:most_levels]
        cells = [{row["level"]: row for row in column} for column in columns]
        for row in rows:
            own = (each.get(row["level"]) for each in cells)
            figures = (level_estimate(metrics[0], each) if each else "" for each in own)
            label = "all" if name == "overall" else f"{name}: {row['label']}"
            table.append([label, *(f"{row[key]:,}" for key in counts.values()), *figures])
        if more > 0:
            table.append([f"and {counted(more, 'more group')}", *[""] * (len(table[0]) - 1)])
    return [table]


def _shown(database: Database) -> dict[str, Record]:
    """The metrics of the verbose table: the audit's first few, and each model's lead metric."""
    return {
        row["metric"]: row
        for row in subjects.metrics(database)
        if row["is_lead"] or (row["position"] <= _VERBOSE_METRICS and not row["is_aside"])
    }


def counted_cluster_notes(database: Database) -> list[str]:
    """A note for each metric of the verbose table that counts only some clusters as evidence."""
    noun = summary(database)["cluster_noun"]
    return [
        f"For {metric['label_wording']}, only the {noun}s {which} count as evidence."
        for metric in _shown(database).values()
        if (which := metric["counted_clusters"])
    ]


def whole_table(database: Database, dimension: str) -> list[Part]:
    """The verbose table: a row for each model, prompt and level, and a column for each metric."""
    counts = results.count_columns(database)
    noun, every = summary(database)["cluster_noun"], subjects.metrics(database)
    shown = {name: in_dimension(row, dimension) for name, row in _shown(database).items()}
    table = [["model", dimension, *counts, *(directed(m, "95%") for m in shown.values())]]
    footnote = []
    leads = [row for row in every if row["is_lead"]]
    for lead in sorted(leads, key=lambda m: (m["model"], m["prompt"] != "default", m["prompt"])):
        metrics = results.matching(every, model=lead["model"], prompt=lead["prompt"])
        rows = results.level_table(database, metrics, dimension)
        if len(rows) > _VERBOSE_LEVELS:
            footnote = [f"These are the worst {_VERBOSE_LEVELS} of {len(rows):,} groups."]
            rows = sorted(rows, key=partial(results.level_merit, lead))[:_VERBOSE_LEVELS]
        for row in rows:
            figures = (
                level_figure(metric, row, noun) if f"{name} estimate" in row else "-"
                for name, metric in shown.items()
            )
            sizes = (f"{row[key]:,}" for key in counts.values())
            table.append([variant_name(row), row["label"], *sizes, *figures])
    return [table, *footnote]
