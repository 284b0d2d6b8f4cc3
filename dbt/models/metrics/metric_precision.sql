select
    model,
    prompt,
    'precision' as metric,
    image_id as unit_id,
    topic,
    truth,
    truth as value,
    selected as weight
from {{ ref('int_decisions') }}
where selected > 0
