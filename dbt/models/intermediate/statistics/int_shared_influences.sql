with cells as (
    select * from {{ ref('int_cells') }}
    where not is_missing
)

select
    aggregates.series_id,
    cells.dimension_id,
    aggregates.level_id,
    aggregates.cluster_id,
    coalesce(aggregates.influence, 0) as influence,
    {{ times('aggregates.observations') }} as times,
    aggregates.is_counted,
    count(*) filter (where aggregates.is_counted) over same_cluster as counted_levels
from {{ ref('int_aggregates') }} as aggregates
inner join cells using (series_id, level_id)
where {{ may_span_levels('aggregates.cluster_id') }}
window
    same_cluster as (partition by aggregates.series_id, cells.dimension_id, aggregates.cluster_id)
qualify count(*) over same_cluster > 1
