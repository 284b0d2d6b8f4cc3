select
    photos.photo_id as image_id,
    unit_groups.*
from {{ ref('int_unit_groups') }} as unit_groups
inner join {{ ref('int_photos') }} as photos using (unit_id)
order by unit_groups.dimension, photos.catalog_row
