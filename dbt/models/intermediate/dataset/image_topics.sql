select
    labels.image_id,
    labels.topic
from {{ ref('int_labels') }} as labels
inner join {{ ref('int_images') }} using (image_id)
where not labels.is_subjective
order by all
