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
    model,
    prompt,
    unnest(['auroc', 'average_precision']) as metric,
    image_id as unit_id,
    topic,
    truth,
    score
from scores
semi join mixed using (topic)
