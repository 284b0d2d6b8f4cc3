select * from {{ source('parquet', 'unknown_labels') }}
semi join {{ ref('int_images') }} using (image_id)
order by all
