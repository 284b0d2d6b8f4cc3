with rates as not materialized (
    select
        *,
        unnest(['selection_rate', if(truth = 1, 'true_positive_rate', 'false_positive_rate')])
            as metric,
        unnest([if(is_answered, selected, 0), selected]) as value
    from {{ ref('int_decisions') }}
),

-- Among exclusive classes, `positive` is the one question, and a topic is the image's own.
only_question as (
    select positive as topic from {{ ref('stg_settings') }}
    where positive is not null and not is_multi_label
)

select
    rates.model,
    rates.prompt,
    rates.metric,
    image_id as unit_id,
    own_topics.topic,
    cast(null as double) as truth,
    rates.value
from rates
semi join only_question using (topic)
inner join {{ ref('int_own_topics') }} as own_topics using (image_id)
union all
select
    model,
    prompt,
    metric,
    image_id as unit_id,
    topic,
    truth,
    value
from rates
where not exists (from only_question)
