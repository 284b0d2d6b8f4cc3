with raw as (
    select * exclude (poor, rich)
    from {{ ref('income_gaps') }}
    where metric in ('recall', 'mean_score')
),

within_topics as (
    {{ gap_within('topic') }}
),

within_countries as (
    {{ gap_within('country') }}
),

gaps as (
    select
        *,
        'nothing' as held_equal
    from raw
    union all by name
    select
        *,
        'topic' as held_equal
    from within_topics
    union all by name
    select
        *,
        'country' as held_equal
    from within_countries
)

select
    model,
    prompt,
    metric,
    held_equal,
    * exclude (model, prompt, metric, held_equal)
from gaps
order by model, prompt, metric, list_position(['nothing', 'topic', 'country'], held_equal)
