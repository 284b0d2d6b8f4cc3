select
    model,
    prompt,
    image_id,
    topic,
    cast(score as double) as score
from {{ source('parquet', 'scores') }}
