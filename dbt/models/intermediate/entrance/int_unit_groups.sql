select
    images.image_id as unit_id,
    row_groups.dimension,
    row_groups.level
from {{ ref('int_row_groups') }} as row_groups
inner join {{ ref('int_images') }} as images using (catalog_row)
