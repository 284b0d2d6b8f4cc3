{{ config(materialized='ephemeral') }}

select
    matches.model,
    'default' as prompt,
    image_id as object_id,
    topic,
    annotations.photo_id,
    annotations.box,
    annotations.size,
    matches.iou,
    matches.score,
    matches.recall,
    coalesce(given.threshold, 0.5) as least_score,
    coalesce(matches.score >= least_score, false) as is_found
from {{ source('parquet', 'matches') }} as matches
inner join {{ ref('int_images') }} using (image_id)
inner join {{ ref('image_topics') }} using (image_id)
inner join {{ source('parquet', 'annotations') }} as annotations using (catalog_row)
left join {{ source('parquet', 'given_thresholds') }} as given using (model, topic)
