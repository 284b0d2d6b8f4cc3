with doubted as (
    select * from {{ source('analysis', 'doubted_labels') }}
),

-- Every model that names a label has a say, with vectors or without.
opinions as (
    select
        doubted.model,
        doubted.image_id,
        count(*) as models,
        count(*) filter (where not predictions.is_correct) as models_against
    from doubted
    inner join {{ ref('predictions') }} as predictions using (image_id)
    where predictions.prompt = 'default' and predictions.predicted is not null
    group by all
)

select
    doubted.model,
    'default' as prompt,
    doubted.image_id,
    labels.topic,
    doubted.suggested,
    doubted.doubt,
    doubted.suggested_share,
    doubted.label_share,
    opinions.models,
    opinions.models_against
from doubted
inner join opinions using (model, image_id)
inner join {{ ref('image_topics') }} as labels using (image_id)
where opinions.models_against > opinions.models / 2
order by doubted.model asc, doubted.doubt desc, doubted.image_id asc, labels.topic asc
