"""Pairs a model's results under a condition with its clean ones, cluster by cluster."""

from collections.abc import Mapping

import duckdb
import pyarrow as pa

from gaplens.gate.check import NO_ANSWER
from gaplens.warehouse.in_memory import statistics

# The tables of the statistics' entrance that are the same under every condition.
DATASET = [
    *["int_metrics", "int_units", "int_unit_groups", "int_levels", "int_cluster_people"],
    "replicates",
]
RESULTS = ["observations", "missing_results"]
# Each side becomes a prompt of its own. A unit counts only if it has a result on both sides, except
# in the rate of no answer. That metric exists only where some result is missing, so a side that
# lacks it gets zeros.
_OBSERVATIONS = f"""
    with sides as (
        select *, 'clean' as side from clean semi join changed using (model, prompt)
        union all by name select *, 'changed' as side from changed
    ),
    unanswered as (
        from sides where metric = '{NO_ANSWER}'
        qualify max(value) over (partition by model, prompt) > 0
    ),
    paired as (
        from sides semi join judged using (metric)
        anti join missing on (sides.model, sides.unit_id) = (missing.model, missing.unit_id)
            and sides.metric = coalesce(missing.metric, sides.metric)
        where sides.metric != '{NO_ANSWER}'
        union all from unanswered
        union all
        select * replace (0 as value, if(side = 'clean', 'changed', 'clean') as side)
        from unanswered
        qualify count(distinct side) over (partition by model, prompt) = 1
    )
    select * exclude (side) replace (side || ':' || prompt as prompt) from paired
"""
# A cluster may have observations on one side only, as where a model predicts a class on one only.
_INFLUENCES = """
    select
        model, regexp_replace(prompt, '^[a-z]+:', '') as own_prompt, metric, topic, level_id,
        cluster_id,
        starts_with(prompt, 'clean:') as is_clean,
        observations, size, is_counted, mass_per_trial, efficiency, estimate, influence
    from int_aggregates inner join int_series using (series_id)
    where estimate is not null and (topic is not null) = is_by_label
        and coalesce(topic = positive, true)
"""
_PAIRED = f"""
    select
        model, own_prompt as prompt, $condition as condition, metric, topic, level_id,
        cluster_id::bigint as cluster_id,
        avg(observations) as observations, sum(size) / 2 as size, bool_or(is_counted) as is_counted,
        avg(mass_per_trial) as mass_per_trial, avg(efficiency) as efficiency,
        max(max(estimate) filter (where is_clean)) over of_level as clean,
        max(max(estimate) filter (where not is_clean)) over of_level as changed,
        coalesce(sum(influence) filter (where is_clean), 0) as clean_influence,
        coalesce(sum(influence) filter (where not is_clean), 0) as changed_influence
    from ({_INFLUENCES})
    group by model, own_prompt, metric, topic, level_id, cluster_id
    window of_level as (partition by model, own_prompt, metric, topic, level_id)
    qualify clean is not null and changed is not null
"""


def paired_influences(
    condition: str,
    clean: Mapping[str, pa.Table],
    changed: Mapping[str, pa.Table],
    judged: list[str],
) -> pa.Table:
    """The condition's rows of the source `condition_influences`, for the metrics in `judged`.

    `clean` has the tables of `DATASET` and `RESULTS`, and `stg_settings`. `changed` has those of
    `RESULTS`.
    """
    missing = [side["missing_results"] for side in (clean, changed)]
    tables = {
        "clean": clean["observations"],
        "changed": changed["observations"],
        "missing": pa.concat_tables(missing),
        "judged": pa.table({"metric": pa.array(judged, pa.string())}),
    }
    with duckdb.connect() as both:
        for name, table in tables.items():
            both.register(name, table)
        observations = both.sql(_OBSERVATIONS).to_arrow_table()
    given = {**clean, "observations": observations, "missing_results": missing[0][:0]}
    with statistics(given, ["int_aggregates", "int_series"]) as built:
        rows = built.sql(_PAIRED, params={"condition": condition}).to_arrow_table()
    return rows.rename_columns({"changed": "estimate", "changed_influence": "influence"})
