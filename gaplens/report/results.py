"""The results in the shapes that the terminal, the page and the cards all show."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from hashlib import sha256
from typing import Any

from gaplens.report import subjects
from gaplens.report.phrases import few
from gaplens.warehouse import Database, Record, records, table_names


def summary(database: Database) -> Record:
    return {"unit_noun": "image"} | records(database, "from dataset_summary")[0]  # once unnamed


def setting(database: Database, name: str) -> Any:
    [row] = records(database, "from audit_settings where setting = ?", name)
    return json.loads(row["value"])


def dimensions_in_order(database: Database) -> list[Record]:
    return records(database, "from dimensions order by not is_lead, position")


def main_dimensions(database: Database) -> list[Record]:
    """The one that ranks the models, and those that the user asked for."""
    named = named_dimensions(database)
    return [d for d in dimensions_in_order(database) if d["is_lead"] or d["dimension"] in named]


def named_dimensions(database: Database) -> list[str]:
    """Those that the user asked for, which may be built-in ones, as with `--by country`."""
    query = """
        select dimension from dimensions
        where not is_built_in or 'groups.' || dimension in (select setting from audit_settings)
        order by dimension
    """
    return [row["dimension"] for row in records(database, query)]


def count_columns(database: Database) -> dict[str, str]:
    """Headings and keys of a level's counts. Where each image is a cluster, one is enough."""
    noun = summary(database)["cluster_noun"]
    unit = summary(database)["unit_noun"]
    return {f"{unit}s": "images"} | ({f"{noun}s": "clusters"} if noun != unit else {})


def ranking_metric(database: Database) -> Record:
    return subjects.metrics(database)[0]


def model_metrics(database: Database, model: str, prompt: str = "default") -> list[Record]:
    """The one that the model's headline gives comes first."""
    return [m for m in subjects.metrics(database) if (m["model"], m["prompt"]) == (model, prompt)]


def merit(estimate: float, metric: Record) -> float:
    """Higher is better, whichever way the metric should go."""
    merits = {"higher": estimate, "lower": -estimate, "zero": -abs(estimate)}
    return round(merits[metric["direction"]], 12)


# Of the label that a metric is of, or the mean of those that it averages.
PREVALENCES = """
    select metric, dimension, level, avg(prevalence) as prevalence
    from averaged_labels inner join prevalences using (dimension, topic)
    semi join (from model_metrics where moves_with_prevalence) using (metric)
    group by all order by all
"""


# The levels that may be named the worst or the best.
_SOLID = """(
    select model, prompt, metric, dimension, level, estimate, levels.label as name, position
    from estimates inner join levels using (dimension, level)
    where not (is_thin_evidence or is_missing)
) as solid"""


def _names_at(value: str) -> str:
    """SQL for the labels of all solid levels whose estimate is `value`: a tie is said."""
    return f"list(name order by solid.position) filter (where abs(estimate - {value}) < 1e-12)"


def tie(labels: list[str]) -> str:
    return few(labels) + " (a tie)" * (len(labels) > 1)


def rankings(database: Database) -> list[Record]:
    """Best first. `label` names every level that ties for worst."""
    rows = records(
        database,
        f"""
        select rankings.*, {_names_at("worst")} as tied
        from rankings left join {_SOLID} using (model, prompt, metric, dimension)
        group by all order by all
        """,
    )
    for row in rows:
        row["label"] = tie(row.pop("tied") or [row["label"]])
    return rows


def disparities(
    database: Database, model: str | None = None, prompt: str | None = None
) -> list[Record]:
    """Each metric's disparity in each dimension, with its levels' labels. None takes all."""
    rows = records(
        database,
        f"""
        select
            disparities.*, {_names_at("worst")} as worst_label, {_names_at("best")} as best_label,
            min(name) filter (where level = surely_worse_level) as surely_worse_label,
            min(name) filter (where level = surely_better_level) as surely_better_label
        from disparities
        inner join dimensions using (dimension)
        left join {_SOLID} using (model, prompt, metric, dimension)
        where model = coalesce(?, model) and prompt = coalesce(?, prompt)
        group by all
        order by model, prompt, min((not is_lead, dimensions.position)), metric
        """,
        model,
        prompt,
    )
    for row in rows:
        for end in ("worst", "best"):
            row[f"{end}_label"] = tie(row[f"{end}_label"]) if row[f"{end}_level"] else None
    return rows


def of_metric(rows: Sequence[Record], metric: Record) -> list[Record]:
    return [row for row in rows if row["metric"] == metric["metric"]]


_FIGURES = ["estimate", "ci_low", "ci_high", "observations"]


def level_table(
    database: Database, metrics: list[Record], dimension: str, topic_rows: int = 0
) -> list[Record]:
    """A row for each level of one model and prompt, with `METRIC estimate`, `METRIC ci_low`,
    `METRIC ci_high`, `METRIC observations` and `METRIC clusters` for each of its metrics, and
    `METRIC prevalence` for those that move with it.

    With `topic_rows`, a row for each topic and level that has images of it, up to that many.
    """
    if not metrics:
        return []
    topic = "topic, " * bool(topic_rows)
    images, clusters, kept = "max(levels.images)", "max(levels.clusters)", "true"
    if topic_rows:
        # A topic's own images, where a metric has those: one by label counts the others too.
        own = ", ".join(
            f"${at + 4}"
            for at, metric in enumerate(metrics)
            if metric["unit"] != "label" and metric["images_by_topic"]
        )
        counted = f" filter (where metric in [{own}])" if own else ""
        images, clusters = f"max(observations){counted}", f"max(results.clusters){counted}"
        kept = f"{images} > 0"
    wanted = [(at, name) for at in range(len(metrics)) for name in _FIGURES]
    wanted += [(at, "clusters") for at in range(len(metrics))]
    figures = ", ".join(
        f'max(results.{name}) filter (where metric = ${at + 4}) as "{at} {name}"'
        for at, name in wanted
    )
    found = database.execute(
        f"""
        select model, prompt, dimension, {topic}level, levels.label, position,
            {images} as images, {clusters} as clusters, {figures}
        from {"topic_" * bool(topic)}estimates as results inner join levels using (dimension, level)
        where (model, prompt, dimension) = ($1, $2, $3)
        group by all having {kept} order by {topic}position limit {topic_rows or "all"}
        """,
        [metrics[0]["model"], metrics[0]["prompt"], dimension, *(m["metric"] for m in metrics)],
    )
    # A metric's name is the user's text, so it stays out of the SQL.
    names = [column[0] for column in found.description[: -len(wanted)]]
    names += [f"{metrics[at]['metric']} {name}" for at, name in wanted]
    rows = [dict(zip(names, row, strict=True)) for row in found.fetchall()]
    if not topic_rows and "prevalences" in table_names(database):
        _add_prevalences(database, rows, metrics, dimension)
    return rows


def _add_prevalences(
    database: Database, rows: list[Record], metrics: list[Record], dimension: str
) -> None:
    found = records(database, f"from ({PREVALENCES}) where dimension = ?", dimension)
    for metric in metrics:
        own = {each["level"]: each["prevalence"] for each in of_metric(found, metric)}
        for row in rows if own else ():
            row[f"{metric['metric']} prevalence"] = own.get(row["level"])


def level_merit(metric: Record, row: Record) -> tuple[bool, float]:
    """Sorts rows of `level_table` from the worst to the best, and thin ones last."""
    name = metric["metric"]
    return row[f"{name} ci_low"] is None, merit(row[f"{name} estimate"] or 0, metric)


def worst_levels(rows: list[Record], metric: Record, count: int) -> tuple[list[Record], str]:
    """At most `count` rows of `level_table`, and a note if that is not all."""
    if len(rows) <= count:
        return rows, ""
    kept, tied = first(rows, count, partial(level_merit, metric), "images", "level")
    return kept, f"These are the worst {count} of {len(rows):,} groups, the smallest last.{tied}"


def first(
    rows: Sequence[Record], count: int, key: Callable[[Record], tuple], size: str, name: str
) -> tuple[list[Record], str]:
    """The first rows by `key`, and a sentence if that cuts a tie. Of tied rows the largest stay,
    and of those an arbitrary few: the alphabet must not choose."""
    ordered = sorted(rows, key=lambda r: (key(r), -r[size], sha256(r[name].encode()).digest()))
    kept = ordered[:count]
    tied = sum(key(row) == key(kept[-1]) for row in ordered[count:])
    said = (
        f" The cut falls in a tie: it keeps the largest, and leaves out {tied:,} with that value."
    )
    return kept, said * bool(tied)
