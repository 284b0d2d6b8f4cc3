with options as (
    select
        model,
        image_id,
        unnest(probabilities).topic as topic,
        unnest(probabilities).probability as probability
    from {{ source('parquet', 'answers') }}
)

select
    options.model,
    'default' as prompt,
    options.image_id,
    options.topic,
    options.probability,
    list_contains(own_topics.labels, options.topic) as is_label
from options
inner join {{ ref('int_own_topics') }} as own_topics using (image_id)
order by 1, 2, 3, 4
