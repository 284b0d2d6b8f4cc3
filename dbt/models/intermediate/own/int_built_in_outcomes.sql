{{ config(materialized='view') }}

with built_in as not materialized (
    select * from ({{ values_of(var('metric_models') | reject('eq', 'metric_own') | list) }})
    semi join {{ ref('int_units') }} using (unit_id)
    where value is not null
)

select
    model,
    prompt,
    metric,
    unit_id as image_id,
    topic,
    value
from ({{ as_outcomes('built_in', ref('metrics')) }})
