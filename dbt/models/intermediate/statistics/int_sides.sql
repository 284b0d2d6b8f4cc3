with cells as (
    select
        cells.*,
        {{ side('cells', borrowed_degrees('cells')) }} as side,
        levels.is_reference
    from {{ ref('int_cells') }} as cells
    inner join {{ ref('int_levels') }} as levels using (level_id)
    where not cells.is_missing
)

select
    series_id,
    cells.dimension_id,
    level_id,
    cast(null as integer) as reference_id,
    cells.side as one,
    rests.other,
    rests.covariance
from cells
inner join {{ ref('int_rests') }} as rests using (series_id, level_id)
union all by name
select
    cells.series_id,
    cells.dimension_id,
    cells.level_id,
    referents.level_id as reference_id,
    cells.side as one,
    referents.side as other,
    covariances.covariance
from cells
inner join cells as referents using (series_id, dimension_id)
left join {{ ref('int_level_covariances') }} as covariances
    on
        cells.series_id = covariances.series_id
        and covariances.level_id = greatest(cells.level_id, referents.level_id)
        and covariances.other_level_id = least(cells.level_id, referents.level_id)
where referents.is_reference and not cells.is_reference
union all by name
select * from {{ ref('int_thin_pools') }}
