select
    photo_id as image_id,
    unit_id,
    file_name,
    cluster,
    objects
from {{ ref('int_photos') }}
order by catalog_row
