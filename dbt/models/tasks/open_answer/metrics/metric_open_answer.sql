select
    model,
    'default' as prompt,
    unnest(['exact_match', 'contains']) as metric,
    image_id as unit_id,
    cast(unnest([exact_match, contains]) as double) as value
from {{ ref('int_answer_matches') }}
