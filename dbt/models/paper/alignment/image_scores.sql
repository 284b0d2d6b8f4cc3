select
    outcomes.model,
    outcomes.prompt,
    outcomes.value as score,
    images.* exclude (images.cluster, images.person_1, images.person_2)
from {{ ref('outcomes') }} as outcomes
inner join {{ ref('images') }} as images using (image_id)
where outcomes.metric = 'score'
order by outcomes.model, outcomes.prompt, images.image_id
