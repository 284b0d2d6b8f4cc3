"""Lets the gate and the summary read a warehouse that an earlier release wrote.

The file is never changed. Temporary views give its tables today's names and columns, so no other
module needs to know which release wrote it. `gaplens sql` shows the file as it is, without them.

The views only restate what the file holds. A result that the release never computed, such as
`ranked_gaps`, gets no view, because an empty one would read as "no gap". A reader calls `lacks` to
learn whether such a result is there.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum, auto

from gaplens.base.errors import InputError
from gaplens.home import Home
from gaplens.warehouse import Database, literal, open_warehouse

WAREHOUSE_FORMAT = 3
# A warehouse states its format in the name of an empty schema, so that it needs no extra table.
_FORMAT_SCHEMA = "gaplens_format_"


class Feature(StrEnum):
    """Something that only a new run can add to an old warehouse."""

    ALL_GROUPS = auto()  # results other than retrieval recall by income quartile
    GATE_INTERVALS = auto()  # the gate's intervals and error ratios in `comparisons`
    CORRECTED_FINDINGS = auto()  # verdicts that are corrected for all the comparisons of the audit
    STATED_DIRECTIONS = auto()  # without these, "higher is better" may only have been a default


def _empty(**types: str) -> str:
    """A query with these columns and no rows."""
    columns = ", ".join(f"null::{kind} as {name}" for name, kind in types.items())
    return f"select {columns} where false"


# Each step is a query for each table that it adds or changes. In a query, `{table}` is that table
# as the previous step left it.

# Format 1 has only the paper's tables.
_FROM_FORMAT_1 = {
    "comparisons": """
        select *, 'recall' as metric, 'quartile' as dimension, level as label from (
            (select * exclude (quartile), cast(quartile as varchar) as level
            from quartile_comparisons order by quartile)
            union all by name
            select * exclude (metric), '(worst)' as level
            from model_comparisons where metric = 'worst_recall'
        )
        union all by name
        select
            old.model as baseline_model, old.prompt as baseline_prompt, new.model, new.prompt,
            'recall' as metric, 'overall' as dimension, 'all' as level, 'all' as label,
            old.overall_recall as baseline, new.overall_recall as candidate,
            candidate - baseline as difference, false as is_thin_evidence
        from leaderboard as old cross join leaderboard as new
    """,
    "metrics": "select 'recall' as metric, 'recall' as wording",
    "model_metrics": """
        select
            model, prompt, 'recall' as metric, 'recall' as wording, 'higher' as direction,
            true as is_rate, true as is_comparable, false as needs_asking, 1 as position,
            'pair' as unit, null::text as own_sql_digest
        from leaderboard where worst_recall is not null
    """,
    "outcomes": """
        select model, prompt, 'recall' as metric, image_id, topic, is_retrieved::double as value
        from pair_outcomes
    """,
    "estimates": """
        select *, 'recall' as metric, 'quartile' as dimension, quartile::varchar as level
        from recall_by_quartile
    """,
    "images": "select *, household as cluster from {table}",
    "image_groups": """
        select image_id, 'overall' as dimension, 'all' as level from images
        union all
        select image_id, 'quartile', coalesce(quartile::varchar, '(missing)') from images
    """,
    "dimensions": """
        select 'quartile' as dimension, true as is_binned, true as is_lead, 1 as position
    """,
    "levels": """
        select
            'quartile' as dimension, quartile::varchar as level, level as label,
            enum_code(quartile) as position, count(*) as images
        from images where quartile is not null group by quartile
    """,
    "dataset_summary": "select *, 'cluster' as cluster_noun from {table}",
    "exclusions_by_level": _empty(
        dimension="text", level="text", catalog_rows="int", excluded="int", is_uneven="bool"
    ),
    "runs": _empty(run="int", photos_fingerprint="text"),
}
# At first, format 2 had one task, and every metric was a mean of per-image outcomes.
_FROM_EARLY_FORMAT_2 = {
    "audit_settings": """from {table} union all select 'dataset.task', '"classification"'""",
    "dataset_summary": "select *, 'image' as unit_noun from {table}",
    "observations": """
        select
            model, prompt, metric, image_id as unit_id, topic, null::double as truth,
            null::double as score, value, 1.0::double as weight,
            null::struct(place bigint, is_hit bool[])[] as detections
        from outcomes
    """,
    "metrics": """
        select
            *, false as is_decimal, false as is_at_threshold, null::text as counted_clusters,
            null::text as definition
        from {table}
    """,
    "model_metrics": """
        select
            *, if(unit = 'topic', 'mean_over_topics', 'mean') as aggregation,
            metric in (select metric from metrics) as is_built_in, null::text as positive,
            false as moves_with_prevalence, false as is_replicate
        from {table}
    """,
    "comparisons": """
        select
            *, null::double as gate_ci_low, null::double as gate_ci_high,
            null::double as error_ratio, null::double as ratio_ci_low, null::double as ratio_ci_high
        from {table}
    """,
    # These describe inputs and analyses that such an audit could not have.
    "replicates": _empty(model="text", run="text"),
    "unknown_topics": _empty(image_id="text", topic="text"),
    "averaged_labels": _empty(metric="text", dimension="text", topic="text"),
    "prevalences": _empty(topic="text", dimension="text", level="text", prevalence="double"),
    "thresholds": _empty(model="text", target="double"),
    "curves": _empty(model="text", curve="text", dimension="text"),
    "slices": _empty(slice="text"),
    "findings": _empty(section="text", position="int"),
}
_FROM_LATE_FORMAT_2 = {
    # An image that one model had no result for was excluded for all, and is in `excluded_images`.
    "missing_results": _empty(model="text", unit_id="text", metric="text"),
    # A served model's revision was its URL, which must not be shown.
    "models": """
        select * replace (if(revision like '%://%', source, revision) as revision) from {table}
    """,
    "model_metrics": """
        select
            *, not is_built_in or metric in ({always_judged}) as is_judged,
            null::double as default_tolerance
        from {table}
    """,
    "comparisons": "select *, null::double as standard_error, null::double as degrees from {table}",
}
_FROM_BEFORE_WEIGHTS = {
    "dataset_summary": "select *, null::text as weight_column from {table}",
    "observations": "select *, 1.0::double as sample_weight from {table}",
    "images": "select *, 1.0::double as sample_weight from {table}",
}
_FROM_BEFORE_MASKS = {"model_metrics": "select *, unit = 'pair' as counts_each_topic from {table}"}
# Oldest first: a column that a release lacks, its step, and what it cannot have.
_STEPS = [
    ("model_metrics.metric", _FROM_FORMAT_1, [Feature.ALL_GROUPS]),
    ("model_metrics.aggregation", _FROM_EARLY_FORMAT_2, [Feature.GATE_INTERVALS]),
    (
        "model_metrics.is_judged",
        _FROM_LATE_FORMAT_2,
        [Feature.CORRECTED_FINDINGS, Feature.STATED_DIRECTIONS],
    ),
    ("dataset_summary.weight_column", _FROM_BEFORE_WEIGHTS, []),
    ("model_metrics.counts_each_topic", _FROM_BEFORE_MASKS, []),
]


def state_format(database: Database) -> None:
    """Records the format in a warehouse that is being written."""
    database.execute(f"create schema {_FORMAT_SCHEMA}{WAREHOUSE_FORMAT}")


@contextmanager
def open_migrated(home: Home) -> Iterator[Database]:
    """Opens the home's warehouse read-only, with views that bring it up to today's format."""
    with open_warehouse(home) as database:
        if (stated := _stated_format(database) or 0) > WAREHOUSE_FORMAT:
            raise InputError(
                f"{home.warehouse} has format {stated}, from a newer gaplens; this one reads up to "
                f"format {WAREHOUSE_FORMAT}. Upgrade gaplens."
            )
        _add_views(database)
        yield database


def lacks(database: Database, feature: Feature) -> bool:
    """Whether a warehouse from `open_migrated` was written before gaplens had this feature."""
    [(lacking,)] = database.execute("select getvariable('lacking')").fetchall()
    return feature in (lacking or [])


def _stated_format(database: Database) -> int | None:
    query = "select schema_name from duckdb_schemas() where starts_with(schema_name, ?)"
    found = database.execute(query, [_FORMAT_SCHEMA]).fetchall()
    return int(found[0][0].removeprefix(_FORMAT_SCHEMA)) if found else None


def _add_views(database: Database) -> None:
    """Takes each step whose column the warehouse lacks."""
    columns = "select table_name || '.' || column_name from duckdb_columns()"
    present = {name for (name,) in database.sql(columns).fetchall()}
    if not (steps := [step for step in _STEPS if step[0] not in present]):
        return

    from gaplens.warehouse.dbt_project import read_seed

    always = [row["metric"] for row in read_seed("metrics") if row["is_always_judged"] == "true"]
    views: dict[str, str] = {}
    lacking: list[str] = []
    for _, step, features in steps:
        lacking += [feature.value for feature in features]
        for name, query in step.items():
            table = f"({views[name]})" if name in views else f"warehouse.{name}"
            views[name] = query.format(table=table, always_judged=", ".join(map(literal, always)))
    for name, query in views.items():
        database.execute(f"create temporary view {name} as {query}")
    database.execute("set variable lacking = ?", [lacking])
