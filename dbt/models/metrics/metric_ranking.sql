with scores as not materialized (
    select * from {{ ref('int_judged_scores') }}
),

-- A label can be ranked only where some of the model's images have it and some do not.
mixed as (
    select
        model,
        prompt,
        topic
    from scores
    group by all
    having min(truth) < max(truth)
)

select
    model,
    prompt,
    unnest(['auroc', 'average_precision']) as metric,
    scores.image_id as unit_id,
    topic,
    scores.truth,
    scores.score
from scores
semi join mixed using (model, prompt, topic)
