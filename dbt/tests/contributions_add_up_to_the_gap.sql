{{ config(meta={'dagster': {'ref': {'name': 'topic_contributions'}}}) }}

with sums as (
    select
        model,
        prompt,
        metric,
        sum(contribution) as total
    from {{ ref('topic_contributions') }}
    group by all
)

select
    sums.*,
    gaps.gap
from sums
inner join {{ ref('income_gaps') }} as gaps using (model, prompt, metric)
where abs(sums.total - gaps.gap) > 1e-9
