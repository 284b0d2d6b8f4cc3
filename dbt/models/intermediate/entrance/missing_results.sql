select
    model,
    image_id as unit_id,
    metric
from {{ source('parquet', 'imported_outcomes') }}
semi join {{ ref('int_images') }} using (image_id)
where value is null
