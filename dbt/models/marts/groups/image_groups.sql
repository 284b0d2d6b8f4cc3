select
    unit_id as image_id,
    dimension,
    level
from {{ ref('int_unit_groups') }}
anti join {{ ref('int_photos') }} using (unit_id)
order by dimension, image_id
