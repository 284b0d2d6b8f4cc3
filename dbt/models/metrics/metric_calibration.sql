select
    model,
    prompt,
    unnest(['brier', 'calibration_bias']) as metric,
    image_id as unit_id,
    topic,
    truth,
    unnest([pow(score - truth, 2), score - truth]) as value
from {{ ref('int_judged_scores') }}
where is_probability
