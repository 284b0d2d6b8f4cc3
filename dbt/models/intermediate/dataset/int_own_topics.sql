select
    images.image_id,
    coalesce(list(pairs.topic order by pairs.topic) filter (where pairs.topic is not null), [])
        as labels,
    -- With several labels an image is right if any is found, so no result is one topic's own.
    -- Nor is it where the catalog has no labels, and every image has a stand-in for one.
    case when count(*) = 1 then nullif(min(pairs.topic), '(no label)') end as topic
from {{ ref('int_images') }} as images
left join {{ ref('image_topics') }} as pairs using (image_id)
group by all
