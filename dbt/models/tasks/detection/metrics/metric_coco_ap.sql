with objects as (
    select * from {{ ref('int_objects') }}
),

photos as (
    select * from {{ ref('int_photos') }}
    where len(dimensions) > 0
),

topics as (
    select distinct
        model,
        topic
    from objects
),

parts as (
    select
        objects.model,
        photos.unit_id,
        objects.topic,
        1 as objects
    from objects
    inner join photos using (photo_id)
    union all by name
    select
        model,
        ranked.image_id as unit_id,
        topic,
        struct_pack(ranked.place, ranked.is_hit) as detection
    from {{ source('parquet', 'ranked_detections') }} as ranked
    semi join topics using (model, topic)
    -- `place` is null for a detection beyond COCO's cap of 100 per photo and category.
    where ranked.place is not null and ranked.image_id in (select photos.unit_id from photos)
    union all by name
    -- Give empty photos a row too, or the gate would treat their results as missing.
    select
        topics.model,
        photos.unit_id,
        topics.topic
    from photos
    cross join topics
    where topics.topic = (select min(known.topic) from topics as known)
),

by_photo as (
    select
        model,
        unit_id,
        topic,
        count(objects) as truth,
        list_sort(coalesce(list(detection) filter (where detection is not null), [])) as found
    from parts
    group by all
)

select
    model,
    'default' as prompt,
    unnest(['ap', 'ap50']) as metric,
    unit_id,
    topic,
    truth,
    unnest([
        found,
        list_transform(found, lambda d: struct_update(d, is_hit := d['is_hit'][:1]))
    ]) as detections
from by_photo
