with task_units as (
    {{ union_of(var('task_units')) }}
)

select
    unit_id as image_id,
    unit_groups.dimension,
    unit_groups.level
from {{ ref('int_unit_groups') }} as unit_groups
anti join task_units using (unit_id)
order by unit_groups.dimension, image_id
