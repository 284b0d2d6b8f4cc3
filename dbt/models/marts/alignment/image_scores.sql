with means as (
    select
        model,
        prompt,
        image_id,
        avg(score) as score
    from {{ ref('alignment_scores') }}
    group by all
)

select
    means.*,
    images.* exclude (image_id)
from means
inner join {{ ref('images') }} as images using (image_id)
order by all
