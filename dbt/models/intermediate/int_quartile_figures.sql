with figures as (
    select
        *,
        'mean_score' as metric,
        mean_score as estimate
    from {{ ref('score_by_quartile') }}
    union all by name
    select
        *,
        'recall' as metric,
        recall as estimate
    from {{ ref('recall_by_quartile') }}
    union all by name
    select
        *,
        'top' || top_k || '_accuracy' as metric,
        accuracy as estimate
    from {{ ref('accuracy_by_quartile') }}
)

select
    model,
    prompt,
    metric,
    quartile,
    estimate,
    households,
    ci_low,
    ci_high,
    is_thin_evidence
from figures
order by all
