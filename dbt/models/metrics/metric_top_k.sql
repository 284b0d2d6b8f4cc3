{{ config(materialized='table') }}

select
    ranks.model,
    ranks.prompt,
    'top' || depths.k as metric,
    ranks.image_id as unit_id,
    own_topics.topic,
    case
        when depths.k < (select count(*) from {{ ref('int_topics') }})
            then {{ chance_in_top(
                'depths.k', 'ranks.label_rank', 'ranks.tied_topics', 'ranks.tied_labels'
            ) }}
    end as value
from {{ ref('int_label_ranks') }} as ranks
inner join {{ ref('int_own_topics') }} as own_topics using (image_id)
cross join (values (1), (5)) as depths (k)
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
