with imported as (
    select * from {{ source('parquet', 'imported_outcomes') }}
    -- An image that is blank for one model counts for none, so that all have the same images.
    qualify bool_and(value is not null) over (partition by metric, image_id)
)

select
    imported.model,
    'default' as prompt,
    imported.metric,
    imported.image_id as unit_id,
    own_topics.topic,
    imported.value
from imported
inner join {{ ref('int_own_topics') }} as own_topics using (image_id)
