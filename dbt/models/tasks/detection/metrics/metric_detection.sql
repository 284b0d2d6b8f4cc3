select
    model,
    prompt,
    unnest(['detection_rate', 'average_recall']) as metric,
    object_id as unit_id,
    topic,
    -- A metric with a `truth` is averaged over categories, as COCO's average recall is.
    unnest([null, 1]) as truth,
    unnest([cast(is_found as double), recall]) as value
from {{ ref('int_objects') }}
