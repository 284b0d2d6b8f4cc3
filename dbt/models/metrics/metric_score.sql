select distinct
    model,
    prompt,
    'score' as metric,
    image_id as unit_id,
    case when is_own_score then topic end as topic,
    score as value
from {{ ref('int_label_scores') }}
where not is_subjective
