select
    imported.model,
    'default' as prompt,
    imported.metric,
    imported.image_id as unit_id,
    coalesce(imported.topic, own_topics.topic) as topic,
    imported.value
from {{ source('parquet', 'imported_outcomes') }} as imported
inner join {{ ref('int_own_topics') }} as own_topics using (image_id)
