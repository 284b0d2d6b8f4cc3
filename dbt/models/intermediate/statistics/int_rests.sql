{{ config(materialized='ephemeral') }}

{#
    The rest of a level is the other levels' estimates, averaged by their weights. Each figure is
    the dimension's total less the level's own part, so the work is linear in the number of levels.
#}

with cells as (
    select cells.* from {{ ref('int_cells') }} as cells
    semi join {{ ref('int_series') }} using (series_id)
    where not cells.is_missing
),

pulls as (
    select
        shared.*,
        cells.weight * shared.influence as pull,
        sum(cells.weight * shared.influence) over (
            partition by shared.series_id, shared.dimension_id, shared.cluster_id
        ) as cluster_pull
    from {{ ref('int_shared_influences') }} as shared
    inner join cells using (series_id, level_id)
),

-- `overlap` is the covariance of a level's weighted estimate with the sum of the others'.
shared_parts as (
    select
        series_id,
        level_id,
        count(*) filter (where is_counted and counted_levels > 1) as shared_clusters,
        sum(1 - 1 / counted_levels) filter (where is_counted) as recounted_clusters,
        sum(times * pull * (cluster_pull - pull)) as overlap
    from pulls
    group by all
),

parts as (
    select
        cells.*,
        shared_parts.overlap,
        cells.clusters - coalesce(shared_parts.shared_clusters, 0) as own_clusters,
        cells.clusters - coalesce(shared_parts.recounted_clusters, 0) as counted_clusters,
        {{ pooling_terms('cells') }}
    from cells
    left join shared_parts using (series_id, level_id)
),

sums as (
    select
        series_id,
        level_id,
        is_rate,
        pooled_degrees,
        overlap / weight as weighted_covariance,
        round(sum(counted_clusters) over dimension) - own_clusters as clusters,
        coalesce(sum(overlap) over dimension, 0) - 2 * coalesce(overlap, 0) as inner_overlap,
        sum(weight) over dimension - weight as weight,
        sum(total) over dimension - total as total,
        sum(total_variance) over dimension - total_variance as total_variance,
        sum(inflated_weight) over dimension - inflated_weight as inflated_weight,
        sum(squared_variance) over dimension - squared_variance as squared_variance
    from parts
    window dimension as (partition by series_id, dimension_id)
    qualify count(*) over dimension > 1
)

select
    pooled.series_id,
    pooled.level_id,
    {{ side('pooled') }} as other,
    pooled.weighted_covariance / pooled.weight as covariance
from ({{ pooled('sums') }}) as pooled
