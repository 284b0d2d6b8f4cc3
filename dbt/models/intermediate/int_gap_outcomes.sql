with outcomes as (
    select
        model,
        prompt,
        'recall' as metric,
        image_id,
        topic,
        cast(is_retrieved as double) as outcome,
        1.0 as weight
    from {{ ref('pair_outcomes') }}
    union all
    -- An image's score is the mean over its labels, so they share its weight.
    select
        model,
        prompt,
        'mean_score' as metric,
        image_id,
        topic,
        score as outcome,
        1 / count(*) over (partition by model, prompt, image_id) as weight
    from {{ ref('alignment_scores') }}
)

select
    outcomes.*,
    images.household,
    images.country,
    images.quartile
from outcomes
inner join {{ ref('images') }} as images using (image_id)
where images.quartile in ('poor', 'rich')
