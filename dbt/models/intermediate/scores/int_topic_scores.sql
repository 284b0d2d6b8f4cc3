{{ config(materialized='view') }}

with scores as (
    select
        *,
        false as is_probability
    from {{ ref('stg_scores') }}
    union all by name
    select
        *,
        'default' as prompt
    from {{ source('parquet', 'probabilities') }}
)

select scores.* from scores
semi join {{ ref('int_topics') }} using (topic)
