{{ config(materialized='view') }}

with built_in as not materialized (
    select given.*
    from ({{ values_of(var('metric_models') | reject('eq', 'metric_own') | list) }}) as given
    semi join {{ ref('int_units') }} using (unit_id)
    where given.value is not null
)

select
    model,
    prompt,
    metric,
    unit_id as image_id,
    topic,
    value
from ({{ as_outcomes('built_in', ref('metrics')) }})
