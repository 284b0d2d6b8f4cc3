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
    rankers.model,
    rankers.prompt,
    'recall' as metric,
    pairs.image_id as unit_id,
    pairs.topic,
    case when rankers.can_fail then coalesce(retrievals.share, 0) end as value
from {{ ref('int_image_topics') }} as pairs
cross join rankers
left join retrievals using (model, prompt, image_id, topic)
