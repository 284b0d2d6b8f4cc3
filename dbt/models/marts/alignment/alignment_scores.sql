select
    model,
    prompt,
    image_id,
    topic,
    score
from {{ ref('int_label_scores') }}
where not is_subjective
order by all
