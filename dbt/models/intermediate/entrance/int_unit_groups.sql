select
    images.image_id as unit_id,
    row_groups.dimension,
    row_groups.level
from {{ ref('int_row_groups') }} as row_groups
inner join {{ ref('int_images') }} as images using (catalog_row)
union all
select
    photos.unit_id,
    row_groups.dimension,
    row_groups.level
from {{ ref('int_row_groups') }} as row_groups
inner join {{ ref('int_photos') }} as photos using (catalog_row)
where list_contains(photos.dimensions, row_groups.dimension)
