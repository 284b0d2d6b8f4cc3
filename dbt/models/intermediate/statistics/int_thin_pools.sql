{{ config(materialized='ephemeral') }}

{#
    Groups of two or three people prove little one by one, and each that fails lowers the rest of
    the others. So a dimension's thin levels are also tested together, against its solid ones.
#}

with cells as (
    select cells.* from {{ ref('int_cells') }} as cells
    inner join {{ ref('int_series') }} as series using (series_id)
    where series.topic is null and not cells.is_missing
    qualify count_if(cells.is_thin_evidence) over (partition by series_id, cells.dimension_id) > 1
),

shared_clusters as (
    select
        series_id,
        cells.dimension_id,
        cells.is_solid,
        min(shared.times) * (
            pow(sum(cells.mass * shared.influence), 2)
            - sum(pow(cells.mass * shared.influence, 2))
        ) as overlap,
        greatest(0, count_if(shared.is_counted) - 1) as recounted
    from {{ ref('int_shared_influences') }} as shared
    inner join cells using (series_id, level_id)
    group by series_id, cells.dimension_id, cells.is_solid, shared.cluster_id
),

terms as (
    select
        cells.*,
        {{ pooling_terms('cells') }}
    from cells
    union all by name
    select * from shared_clusters
),

sums as (
    select
        series_id,
        dimension_id,
        is_solid,
        -1 - dimension_id as level_id,
        bool_and(is_rate) as is_rate,
        min(pooled_degrees) as pooled_degrees,
        sum(clusters) - coalesce(sum(recounted), 0) as clusters,
        coalesce(sum(overlap), 0) as inner_overlap,
        sum(mass) as mass,
        sum(total) as total,
        sum(total_variance) as total_variance,
        sum(squares) as squares,
        sum(inflated_squares) as inflated_squares,
        sum(squared_variance) as squared_variance
    from terms
    group by series_id, dimension_id, is_solid
),

pools as (
    {{ pooled('sums') }}
)

select
    series_id,
    dimension_id,
    thin.level_id,
    {{ side('thin', borrowed_degrees('thin')) }} as one,
    {{ side('solid') }} as other
from pools as thin
inner join pools as solid using (series_id, dimension_id)
where solid.is_solid and not thin.is_solid and not thin.is_thin_evidence
