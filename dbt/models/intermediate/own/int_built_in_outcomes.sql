{{ config(materialized='view') }}

with given_values as not materialized (
    select given.*
    from ({{ values_of(['metric_imported']) }}) as given
    semi join {{ ref('int_units') }} using (unit_id)
    where given.value is not null
),

known_metrics as (  -- noqa: ST03
    select described.* from ({{ described_metrics('given_values') }}) as described
    anti join {{ ref('metric_imported') }} using (metric)
)

select
    model,
    prompt,
    metric,
    unit_id as image_id,
    topic,
    value
from ({{ as_outcomes('given_values', 'known_metrics') }})
