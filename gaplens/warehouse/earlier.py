"""Views that let the gate read the warehouse of an earlier release as it reads today's."""

from gaplens.warehouse import Database, Record, records

# Of `comparisons`. Earlier releases lack them.
GATE_COLUMNS = ["gate_ci_low", "gate_ci_high", "error_ratio", "ratio_ci_low", "ratio_ci_high"]
# Format 1 has only the paper's tables.
_FORMAT_1 = {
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
    "model_metrics": """
        select
            model, prompt, 'recall' as metric, 'recall' as wording, 'higher' as direction,
            true as is_rate, true as is_comparable, false as needs_asking, 1 as position,
            'pair' as unit
        from leaderboard where worst_recall is not null
    """,
    "outcomes": """
        select model, prompt, 'recall' as metric, image_id, topic, is_retrieved::double as value
        from pair_outcomes
    """,
    "image_groups": """
        select image_id, 'overall' as dimension, 'all' as level from images
        union all
        select image_id, 'quartile', coalesce(quartile::varchar, '(missing)') from images
    """,
    "dimensions": "select 'quartile' as dimension, true as is_binned, true as is_lead",
}
# Before `observations` was a table, every metric was a mean of outcomes.
_BEFORE_OBSERVATIONS = {
    "observations": "select * rename (image_id as unit_id), 1.0::double as weight from outcomes",
}
_BEFORE_LABELS = {
    "replicates": "select '' as model, '' as run where false",
    "unknown_topics": "select '' as image_id, '' as topic where false",
}
# A unit without a result was excluded for every model.
_BEFORE_MISSING_RESULTS = {
    "missing_results": "select '' as model, '' as unit_id, '' as metric where false",
}
# A served model's revision was its URL, which must not be passed on.
_MODELS = """
    select * replace (if(revision like '%://%', source, revision) as revision) from warehouse.models
"""
_AGGREGATION = """
    select *, if(unit = 'topic', 'mean_over_topics', 'mean') as aggregation
    from warehouse.model_metrics
"""


def is_format_1(database: Database) -> bool:
    return not database.sql("from duckdb_tables() where table_name = 'comparisons'").fetchall()


def is_earlier(database: Database) -> bool:
    """Whether it lacks the correction for the whole audit, as formats 1 and 2 do."""
    return not database.sql("from duckdb_tables() where table_name = 'ranked_gaps'").fetchall()


def is_users_metric(database: Database, metric: Record) -> bool:
    """For a row of `model_metrics`. Before that had `is_built_in`, no name could be shared."""
    if "is_built_in" in metric or is_format_1(database):
        return not metric.get("is_built_in", True)
    return not records(database, "from metrics where metric = ?", metric["metric"])


def has_gate_columns(database: Database) -> bool:
    return set(GATE_COLUMNS) <= set(database.table("comparisons").columns)


def add_general_views(database: Database) -> bool:
    """Returns whether the warehouse is of format 1. The file is not changed."""
    views = {}
    if is_old := is_format_1(database):
        views = _FORMAT_1 | _BEFORE_OBSERVATIONS | _BEFORE_LABELS
    elif "aggregation" not in database.table("model_metrics").columns:
        views = {"model_metrics": _AGGREGATION} | _BEFORE_OBSERVATIONS | _BEFORE_LABELS
    if is_earlier(database):
        views |= _BEFORE_MISSING_RESULTS | {"models": _MODELS}
    for name, query in views.items():
        database.execute(f"create or replace temporary view {name} as {query}")
    return is_old
