{{ config(materialized='view') }}

with answers as (
    select * from {{ source('parquet', 'answers') }}
    semi join {{ ref('int_images') }} using (image_id)
    where answer is not null and not {{ setting('is_multi_label') }}
    -- Among fewer options a probability is not the topic's, and without the refused photos a
    -- model that refuses a group's hardest would look best for it.
    qualify
        min(coalesce(len(probabilities), 0)) over (partition by model)
        = (select count(*) from {{ ref('int_topics') }})
),

options as (
    select
        model,
        image_id,
        unnest(probabilities, recursive := true)
    from answers
)

select
    model,
    'default' as prompt,
    image_id,
    topic,
    probability as score,
    true as is_probability
from options
