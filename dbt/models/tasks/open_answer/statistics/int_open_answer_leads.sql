{{ config(materialized='ephemeral') }}

-- An exact match also contains its reference, so the rest of those that do have further words.
with models as (
    select
        model,
        sum(value) filter (where metric = 'exact_match') as equal,
        sum(value) filter (where metric = 'contains') as containing,
        if(containing > 0, (containing - equal) / containing, 0) as longer_share
    from {{ ref('observations') }}
    where metric in ('exact_match', 'contains')
    group by model
    having count(distinct metric) = 2
)

-- No group is read here, so the choice cannot favour the metric with the wider gap.
select
    if(longer_share > 0.1, 'contains', 'exact_match') as metric,
    model,
    longer_share
from models
order by longer_share desc, model asc
limit 1
