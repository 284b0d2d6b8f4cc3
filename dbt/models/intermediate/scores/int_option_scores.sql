{{ config(materialized='ephemeral') }}

with answers as (
    select answers.*
    from {{ source('parquet', 'answers') }} as answers
    semi join {{ ref('int_images') }} using (image_id)
    where answers.answer is not null and not {{ setting('is_multi_label') }}
    -- Among fewer options a probability is not the topic's, and without the refused photos a
    -- model that refuses a group's hardest would look best for it.
    qualify
        min(coalesce(len(answers.probabilities), 0)) over (partition by answers.model)
        = (select count(*) from {{ ref('int_topics') }})
)

select
    model,
    'default' as prompt,
    image_id,
    true as is_probability,
    unnest(probabilities).topic as topic,
    unnest(probabilities).probability as score
from answers
