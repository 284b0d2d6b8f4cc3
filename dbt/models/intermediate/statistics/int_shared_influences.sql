with cells as (
    select * from {{ ref('int_cells') }}
    where not is_missing
),

clusters_of_several as (
    select cluster_id from {{ ref('int_units') }}
    group by all
    having count(*) > 1
)

select
    aggregates.series_id,
    cells.dimension_id,
    aggregates.level_id,
    aggregates.cluster_id,
    coalesce(aggregates.influence, 0) as influence,
    count(*) over (partition by aggregates.series_id, cells.dimension_id, aggregates.cluster_id)
        as levels
from {{ ref('int_aggregates') }} as aggregates
semi join clusters_of_several using (cluster_id)
inner join cells using (series_id, level_id)
qualify levels > 1
