select
    model,
    prompt,
    'f1' as metric,
    image_id as unit_id,
    topic,
    truth,
    selected as score
from {{ ref('int_decisions') }}
where truth + selected > 0
