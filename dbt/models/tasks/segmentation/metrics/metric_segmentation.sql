-- With a topic and no truth, the figure for all classes is the mean of each class's mean.
select
    model,
    'default' as prompt,
    metric,
    image_id as unit_id,
    topic,
    value
from {{ source('parquet', 'mask_scores') }}
where value is not null
