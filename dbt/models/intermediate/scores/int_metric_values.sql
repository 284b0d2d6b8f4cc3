{{ config(materialized='view') }}

select
    model,
    prompt,
    metric,
    unit_id,
    topic,
    truth,
    score,
    value,
    coalesce(weight, 1) as weight,
    detections,
    sample_weight
from ({{ values_of(['metric_imported', 'metric_own']) }})
