select metric_values.*
from {{ ref('int_metric_values') }} as metric_values
semi join {{ ref('int_units') }} using (unit_id)
where coalesce(metric_values.value, metric_values.score, len(metric_values.detections)) is not null
