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
    detections
from ({{ values_of(var('metric_models')) }})
where metric not in (
    select metrics.metric
    from {{ ref('metrics') }} as metrics
    cross join {{ ref('stg_settings') }} as settings
    where len(settings.task_metrics) > 0 and not list_contains(settings.task_metrics, metrics.metric)
)
