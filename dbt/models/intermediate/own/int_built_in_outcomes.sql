{{ config(materialized='view') }}

with built_in as not materialized (
    select given.*
    from ({{ values_of(var('metric_models') | reject('eq', 'metric_own') | list) }}) as given
    semi join {{ ref('int_units') }} using (unit_id)
    where given.value is not null
),

known_metrics as (  -- noqa: ST03
    {{ described_metrics('built_in') }}
)

select
    model,
    prompt,
    metric,
    unit_id as image_id,
    topic,
    value
from ({{ as_outcomes('built_in', 'known_metrics') }})
