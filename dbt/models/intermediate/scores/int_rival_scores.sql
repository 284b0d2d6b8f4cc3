{{ config(materialized='view') }}

with scores as (
    select * from {{ ref('int_topic_scores') }}
    union all by name
    select * from {{ ref('int_complements') }}
)

select * exclude (is_probability) from scores
where
    not {{ setting('is_multi_label') }}
    -- One column of scores ranks the images, but does not say where one class ends.
    and model not in (
        select distinct lone.model from {{ ref('int_complements') }} as lone
        where not lone.is_probability
    )
