with task_units as (
    {{ union_of(var('task_units')) }}
)

select
    images.image_id as unit_id,
    row_groups.dimension,
    row_groups.level
from {{ ref('int_row_groups') }} as row_groups
inner join {{ ref('int_images') }} as images using (catalog_row)
union all
select
    task_units.unit_id,
    row_groups.dimension,
    row_groups.level
from {{ ref('int_row_groups') }} as row_groups
inner join task_units using (catalog_row)
where list_contains(task_units.dimensions, row_groups.dimension)
