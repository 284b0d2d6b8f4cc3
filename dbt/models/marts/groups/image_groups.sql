select
    unit_id as image_id,
    dimension,
    level
from {{ ref('int_unit_groups') }}
order by dimension, image_id
