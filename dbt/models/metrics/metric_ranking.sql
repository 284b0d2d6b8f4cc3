{{ config(materialized='view') }}

with scores as not materialized (
    select * from {{ ref('int_judged_scores') }}
),

-- A label can be ranked only where some images have it and some do not.
mixed as (
    select topic from scores
    group by all
    having min(truth) < max(truth)
)

select
    scores.model,
    scores.prompt,
    unnest(['auroc', 'average_precision']) as metric,
    scores.image_id as unit_id,
    topic,
    scores.truth,
    scores.score
from scores
semi join mixed using (topic)
