select
    observations.model,
    observations.prompt,
    case observations.metric when 'score' then 'mean_score' else 'recall' end as metric,
    observations.topic,
    observations.value as outcome,
    -- An image's score is the mean over its labels, so they share its weight.
    case observations.metric
        when 'recall' then 1
        else 1 / count(*) over (
            partition by
                observations.model, observations.prompt, observations.metric, images.image_id
        )
    end as weight,
    observations.sample_weight,
    images.household,
    images.country,
    images.quartile
from {{ ref('observations') }} as observations
inner join {{ ref('images') }} as images on observations.unit_id = images.image_id
where observations.metric in ('score', 'recall') and images.quartile in ('poor', 'rich')
