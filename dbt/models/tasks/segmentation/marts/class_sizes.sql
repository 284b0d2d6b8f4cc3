{{ config(meta={'empty_without': ['true_sizes']}) }}

select
    images.image_id,
    sizes.topic,
    sizes.size
from {{ source('parquet', 'true_sizes') }} as sizes
inner join {{ ref('int_images') }} as images using (catalog_row)
order by all
