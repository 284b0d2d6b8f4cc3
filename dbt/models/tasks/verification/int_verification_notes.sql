{{ config(materialized='ephemeral') }}

with thresholds as (
    select * from {{ ref('thresholds') }}
    where list_contains({{ setting('task_metrics') }}, 'false_match_rate')
)

select
    format(
        '{} matches a pair at a {} {:.7g}, in every group.',
        model, if(is_distance, 'distance up to', 'similarity from'), threshold
    ) as note
from thresholds
union all
-- Models are ranked by false non-matches, and a looser threshold always gives fewer of them. So
-- warn unless every model's threshold was set for the same false match rate.
select
    'The matchers'' thresholds are not set for one false match rate, so the looser one ranks '
    || 'higher. Read both error rates, or give all the same target.' as note
from thresholds
having
    count(*) > 1
    and count(*) filter (where target_metric in ('false_match_rate', 'false_positive_rate'))
    * cast(min(target) = max(target) as int) is distinct from count(*)
