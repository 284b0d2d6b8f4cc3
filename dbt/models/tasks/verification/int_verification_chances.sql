{{ config(materialized='ephemeral') }}

-- A blind guess that matches 1% of impostors matches 1% of genuine pairs too, and so misses 99%.
select
    model,
    prompt,
    'false_non_match_rate' as metric,
    1 - estimate as chance
from {{ ref('int_estimates') }}
where metric = 'false_match_rate' and dimension = 'overall' and topic is null
