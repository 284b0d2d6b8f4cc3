select
    model,
    prompt,
    object_id,
    photo_id as image_id,
    topic,
    iou,
    score,
    is_found,
    least_score as threshold,
    size,
    box
from {{ ref('int_objects') }}
order by model, len(object_id), object_id
