select
    metric_values.* replace (
        coalesce(metric_values.sample_weight, 1) * units.sample_weight as sample_weight
    )
from {{ ref('int_metric_values') }} as metric_values
inner join {{ ref('int_units') }} as units using (unit_id)
where coalesce(metric_values.value, metric_values.score, len(metric_values.detections)) is not null
