{{ config(materialized='ephemeral') }}

with cells as (
    select cells.*
    from {{ ref('int_cells') }} as cells
    inner join {{ ref('int_series') }} as series using (series_id)
    where series.topic is null and not cells.is_missing
),

-- What a cluster gives to both levels of a pair cancels in their difference.
covariances as (
    select
        one.series_id,
        one.dimension_id,
        sum(pairs.covariance * sqrt(one.clusters * other.clusters)) as covariance
    from {{ ref('int_level_covariances') }} as pairs
    inner join cells as one using (series_id, level_id)
    inner join cells as other
        on pairs.series_id = other.series_id and pairs.other_level_id = other.level_id
    group by all
),

pooled as (
    select
        series_id,
        dimension_id,
        count(*) as levels,
        count(*) filter (where is_solid) as solid_levels,
        sum(jackknife_variance * clusters * (clusters - 1)) / nullif(sum(clusters - 1), 0)
            as variance,
        (sum(estimate * weight) + 1) / (sum(weight) + 2) as rate,
        -- A rate varies at least by the luck of each photo, even where no photo has failed yet.
        case when bool_and(is_rate) then rate * (1 - rate) * sum(clusters) / sum(weight) end as luck
    from cells
    group by series_id, dimension_id
)

select
    pooled.series_id,
    pooled.dimension_id,
    pooled.levels,
    case when pooled.variance is not null or pooled.luck is not null then greatest(
        0, pooled.luck, pooled.variance - coalesce(
            covariances.covariance / (pooled.solid_levels * (pooled.solid_levels - 1) / 2), 0
        )
    ) end as spread
from pooled
left join covariances using (series_id, dimension_id)
