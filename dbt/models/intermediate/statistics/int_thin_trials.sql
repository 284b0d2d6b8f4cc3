{{ config(materialized='ephemeral') }}

with cells as (
    select cells.* from {{ ref('int_cells') }} as cells
    inner join {{ ref('int_series') }} as series using (series_id)
    where series.topic is null and cells.is_rate and cells.is_thin_evidence
),

-- A cluster's own rate, from its influence. This undoes the formula in `jackknife`.
cluster_rates as (
    select
        series_id,
        level_id,
        -- A pair of two people is one trial, though both count as clusters.
        cells.efficiency * cells.clusters * cells.observations / cells.appearances as trials,
        least(1, greatest(0, cells.estimate + coalesce(
            aggregates.influence * (cells.weight - aggregates.size)
            / nullif(aggregates.size * sqrt(1 - 1 / cells.clusters), 0), 0
        ))) as rate
    from cells
    inner join {{ ref('int_aggregates') }} as aggregates using (series_id, level_id)
    where aggregates.is_counted
)

select
    series_id,
    level_id,
    min(trials) as exact_trials,
    avg(rate) as cluster_rate
from cluster_rates
group by all
