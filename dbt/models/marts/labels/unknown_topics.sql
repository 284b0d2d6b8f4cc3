select labels.* from {{ source('parquet', 'unknown_labels') }} as labels
semi join {{ ref('int_images') }} using (image_id)
order by all
