select
    model,
    prompt,
    metric,
    unit_id as image_id,
    topic,
    value
from {{ ref('int_outcomes') }}
where value is not null
