with attempts as (
    select
        ranks.*,
        depths.k,
        least(ranks.tied_topics, greatest(0, depths.k - ranks.label_rank + 1)) as places_left,
        depths.k < (select count(*) from {{ ref('int_topics') }}) as can_fail
    from {{ ref('int_label_ranks') }} as ranks
    cross join (values (1), (5)) as depths (k)
)

select
    attempts.model,
    attempts.prompt,
    'top' || attempts.k as metric,
    attempts.image_id as unit_id,
    own_topics.topic,
    case
        when not attempts.can_fail then null
        when attempts.places_left = 0 then 0
        when attempts.places_left > attempts.tied_topics - attempts.tied_labels then 1
        -- Tied topics share the places that are left: the chance that a draw holds a label.
        else 1 - list_product(list_transform(
            range(attempts.places_left),
            lambda drawn: 1 - attempts.tied_labels / (attempts.tied_topics - drawn)  -- noqa: RF02
        ))
    end as value
from attempts
inner join {{ ref('int_own_topics') }} as own_topics using (image_id)
union all
select
    model,
    prompt,
    'top1' as metric,
    image_id as unit_id,
    topic,
    cast(is_correct as double) as value
from {{ ref('int_given_labels') }}
where is_among_all_topics
