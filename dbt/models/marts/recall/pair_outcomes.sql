with retrievals as (
    select * from {{ ref('retrievals') }}
)

select
    pairs.*,
    retrievals.rank is not null as is_retrieved,
    images.country,
    images.region,
    images.household,
    images.quartile
from {{ ref('alignment_scores') }} as pairs
inner join {{ ref('images') }} as images using (image_id)
left join retrievals using (model, prompt, image_id, topic)
-- A model given as one score per image ranks nothing, which is not the same as forgetting all.
where pairs.model in (select ranked.model from retrievals as ranked)
order by all
