with retrievals as (
    select * from {{ ref('int_retrievals') }}
),

-- A model that ranks nothing has no recall, which is not the same as forgetting all.
rankers as (
    select
        model,
        prompt,
        bool_or(is_contested) as can_fail
    from retrievals
    group by all
)

select
    model,
    prompt,
    'recall' as metric,
    image_id as unit_id,
    topic,
    case when rankers.can_fail then coalesce(retrievals.share, 0) end as value
from {{ ref('int_label_scores') }} as pairs
inner join rankers using (model, prompt)
left join retrievals using (model, prompt, image_id, topic)
where not pairs.is_subjective
