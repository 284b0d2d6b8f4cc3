with detectors as (
    select distinct model from {{ source('parquet', 'matches') }}
),

-- Photos have no dimensions when the setting `where` filters objects. Detections of the objects
-- that it removed would count as false, so such photos are skipped.
photos as (
    select * from {{ ref('int_photos') }}
    where len(dimensions) > 0
),

-- `is_hit[1]` is the match at an IoU of 0.5. It is null for a detection that COCO's rules ignore.
counts as (
    select
        model,
        ranked.image_id as unit_id,
        count(distinct ranked.detection) as detections
    from {{ source('parquet', 'ranked_detections') }} as ranked
    semi join {{ ref('int_topics') }} using (topic)
    left join {{ source('parquet', 'given_thresholds') }} as given using (model, topic)
    where not ranked.is_hit[1] and ranked.score >= coalesce(given.threshold, 0.5)
    group by all
)

select
    model,
    'default' as prompt,
    'false_detections' as metric,
    unit_id,
    cast(coalesce(counts.detections, 0) as double) as value
from detectors
cross join photos
left join counts using (model, unit_id)
