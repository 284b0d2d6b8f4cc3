"""Queries for the results that the summary, the page and the cards all show."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from hashlib import sha256
from itertools import product

from gaplens.report.phrases import few
from gaplens.warehouse import Database, Record, records
from gaplens.warehouse.lookups import dimensions_in_order, summary


def main_dimensions(database: Database) -> list[Record]:
    """The dimension that ranks the models, and those that the user asked for."""
    named = named_dimensions(database)
    return [d for d in dimensions_in_order(database) if d["is_lead"] or d["dimension"] in named]


def named_dimensions(database: Database) -> list[str]:
    """The dimensions that the user asked for. They include a built-in one that `--by` named."""
    query = """
        select dimension from dimensions
        where not is_built_in or 'groups.' || dimension in (select setting from audit_settings)
        order by dimension
    """
    return [row["dimension"] for row in records(database, query)]


def count_columns(database: Database) -> dict[str, str]:
    """Maps each heading of a level's sample size to its column in `level_table`. Clusters get a
    column only if they differ from units."""
    counts = summary(database)
    noun, unit = counts["cluster_noun"], counts["unit_noun"]
    return unit_columns(database) | ({f"{noun}s": "clusters"} if noun != unit else {})


def unit_columns(database: Database) -> dict[str, str]:
    """Those of `count_columns` that count units. An audit with sampling weights has a second."""
    counts = summary(database)
    effective = {"effective size": "effective_size"} if counts["weight_column"] else {}
    return {f"{counts['unit_noun']}s": "images"} | effective


def merit(estimate: float, metric: Record) -> float:
    """The estimate, turned so that higher is better whatever the metric's direction."""
    merits = {"higher": estimate, "lower": -estimate, "zero": -abs(estimate)}
    return round(merits[metric["direction"]], 12)


# For each metric that depends on prevalence: how common its label is in each level, or the mean
# of that over its labels.
PREVALENCES = """
    select metric, dimension, level, avg(prevalence) as prevalence
    from averaged_labels inner join prevalences using (dimension, topic)
    semi join (from model_metrics where moves_with_prevalence) using (metric)
    group by all order by all
"""


# The levels that can be called the worst or the best: those with an interval, except `(missing)`.
_RANKABLE = """(
    select model, prompt, metric, dimension, level, estimate, levels.label as name, position
    from estimates inner join levels using (dimension, level)
    where not (is_thin_evidence or is_missing)
) as rankable"""


def _names_at(value: str) -> str:
    """SQL for the labels of all the levels whose estimate equals `value`, to show ties."""
    return f"list(name order by rankable.position) filter (where abs(estimate - {value}) < 1e-12)"


def tie(labels: list[str]) -> str:
    return f"{few(labels)} (a tie)" if len(labels) > 1 else few(labels)


def rankings(database: Database) -> list[Record]:
    """The rows of `rankings`, best first. `label` names every level that ties for worst."""
    rows = records(
        database,
        f"""
        select rankings.*, {_names_at("worst")} as tied
        from rankings left join {_RANKABLE} using (model, prompt, metric, dimension)
        group by all order by all
        """,
    )
    for row in rows:
        row["label"] = tie(row.pop("tied") or [row["label"]])
    return rows


def disparities(
    database: Database, model: str | None = None, prompt: str | None = None
) -> list[Record]:
    """The rows of `disparities`, with the labels of their levels. None means every model or
    prompt."""
    rows = records(
        database,
        f"""
        select
            disparities.*, {_names_at("worst")} as worst_label, {_names_at("best")} as best_label,
            min(name) filter (where level = surely_worse_level) as surely_worse_label,
            min(name) filter (where level = surely_better_level) as surely_better_label
        from disparities
        inner join dimensions using (dimension)
        left join {_RANKABLE} using (model, prompt, metric, dimension)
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


def matching(rows: Iterable[Record], **values: object) -> list[Record]:
    """The rows that have these values in these columns."""
    return [row for row in rows if all(row[key] == value for key, value in values.items())]


_FIGURES = ["estimate", "ci_low", "ci_high", "observations"]


def level_table(
    database: Database, metrics: list[Record], dimension: str, topic_rows: int = 0
) -> list[Record]:
    """A row for each level of one model and prompt, with `METRIC estimate`, `METRIC ci_low`,
    `METRIC ci_high`, `METRIC observations` and `METRIC clusters` for each of its metrics, and
    `METRIC prevalence` for those that move with it. With sampling weights it has `effective_size`.

    With `topic_rows`, a row for each topic and level that has images of it, up to that many.
    """
    if not metrics:
        return []
    asked = {"model": metrics[0]["model"], "prompt": metrics[0]["prompt"], "dimension": dimension}
    topic, table = ("topic, ", "topic_estimates") if topic_rows else ("", "estimates")
    images, clusters, kept = "max(levels.images)", "max(levels.clusters)", "true"
    effective = ""
    if topic_rows:
        # Count the topic's own images. A per-label metric also counts images without the label.
        own = [m["metric"] for m in metrics if m["unit"] != "label" and m["images_by_topic"]]
        asked["own"], counted = own, "filter (where len($own) = 0 or list_contains($own, metric))"
        images, clusters = f"max(observations) {counted}", f"max(results.clusters) {counted}"
        kept = f"{images} > 0"
    elif summary(database)["weight_column"]:
        effective = "round(max(levels.effective_size))::bigint as effective_size,"
    query = f"""
        select model, prompt, dimension, {topic}level, levels.label, position,
            {images} as images, {clusters} as clusters, {effective}
            list(struct_pack(metric, {", ".join(_FIGURES)}, results.clusters)) as figures
        from {table} as results inner join levels using (dimension, level)
        where (model, prompt, dimension) = ($model, $prompt, $dimension)
        group by all having {kept} order by {topic}position limit {topic_rows or "all"}
    """
    rows, names = records(database, query, **asked), [metric["metric"] for metric in metrics]
    for row in rows:
        figures = {each["metric"]: each for each in row.pop("figures")}
        for name, column in [*product(names, _FIGURES), *product(names, ["clusters"])]:
            row[f"{name} {column}"] = figures.get(name, {}).get(column)
    found = [] if topic_rows else matching(records(database, PREVALENCES), dimension=dimension)
    for name in names:
        shares = {r["level"]: r["prevalence"] for r in matching(found, metric=name)}
        for row in rows if shares else ():
            row[f"{name} prevalence"] = shares.get(row["level"])
    return rows


def level_merit(metric: Record, row: Record) -> tuple[bool, float]:
    """A sort key for rows of `level_table`: worst first, and those without an interval last."""
    name = metric["metric"]
    return row[f"{name} ci_low"] is None, merit(row[f"{name} estimate"] or 0, metric)


def worst_levels(rows: list[Record], metric: Record, count: int) -> tuple[list[Record], str]:
    """The worst `count` rows of `level_table`, and a note if any were left out."""
    if len(rows) <= count:
        return rows, ""
    kept, tied = first(rows, count, partial(level_merit, metric), "images", "level")
    return kept, f"These are the worst {count} of {len(rows):,} groups, the smallest last.{tied}"


def first(
    rows: Sequence[Record], count: int, key: Callable[[Record], tuple], size: str, name: str
) -> tuple[list[Record], str]:
    """The first `count` rows in the order of `key`, and a note if the cut falls within a tie. Ties
    are broken by the column `size` and then by a hash of `name`, so that the alphabet favours
    nobody."""
    ordered = sorted(rows, key=lambda r: (key(r), -r[size], sha256(r[name].encode()).digest()))
    kept = ordered[:count]
    tied = sum(key(row) == key(kept[-1]) for row in ordered[count:])
    note = (
        f" The cut falls in a tie: it keeps the largest, and leaves out {tied:,} with that value."
    )
    return kept, note if tied else ""
