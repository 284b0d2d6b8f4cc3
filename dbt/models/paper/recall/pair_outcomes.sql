select
    pairs.* exclude (pairs.is_own_score),
    -- Where recall has no value, every image has a place.
    coalesce(recalls.value, 1) as retrieved_share,
    retrieved_share >= 0.5 as is_retrieved,
    images.country,
    images.region,
    images.household,
    images.quartile
from {{ ref('alignment_scores') }} as pairs
inner join {{ ref('images') }} as images using (image_id)
inner join {{ ref('metric_recall') }} as recalls
    on
        pairs.model = recalls.model
        and pairs.prompt = recalls.prompt
        and pairs.image_id = recalls.unit_id
        and pairs.topic = recalls.topic
order by pairs.model, pairs.prompt, pairs.image_id, pairs.topic
