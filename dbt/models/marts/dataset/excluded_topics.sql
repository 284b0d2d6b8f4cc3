with images as (
    select
        topic,
        count(*) as images
    from {{ source('parquet', 'labels') }}
    group by all
)

select
    unnamed.topic,
    unnamed.model,
    coalesce(images.images, 0) as images
from {{ source('parquet', 'unnamed_topics') }} as unnamed
left join images using (topic)
order by all
