{{ config(contract={'enforced': false}) }}

select
    predictions.model,
    predictions.prompt,
    images.catalog_row,
    images.cluster_id,
    images.sample_weight,
    image_topics.topic,
    predictions.predicted,
    case
        when predictions.is_correct is null then 'tie'
        when predictions.predicted is null then 'no answer'
        when not predictions.is_correct then 'mistake'
    end as kind
from {{ ref('predictions') }} as predictions
inner join {{ ref('int_images') }} as images using (image_id)
inner join {{ ref('image_topics') }} as image_topics using (image_id)
