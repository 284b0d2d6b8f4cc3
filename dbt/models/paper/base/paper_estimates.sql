with estimates as (
    select * from {{ ref('estimates') }}
    union all by name
    select * exclude (prevalence) from {{ ref('topic_estimates') }}
    where metric = 'recall' and dimension in ('overall', 'quartile')
),

-- Under unequal sampling weights, an estimate does not tell how many images were right.
weighted_levels as (
    select * from {{ ref('int_levels') }}
    where effective_size < images
),

totals as (
    select
        outcomes.model,
        outcomes.prompt,
        outcomes.metric,
        weighted_levels.dimension,
        weighted_levels.level,
        outcomes.topic,
        sum(outcomes.value) as total
    from {{ ref('int_outcomes') }} as outcomes
    inner join {{ ref('int_unit_groups') }} using (unit_id)
    inner join weighted_levels using (dimension, level)
    where outcomes.metric in ('recall', 'top1', 'top5')
    group by all
),

with_all_topics as (
    select * from totals
    where topic is not null
    union all by name
    select
        * exclude (topic, total),
        sum(total) as total
    from totals
    group by all
)

select
    estimates.* exclude (estimates.label, estimates.clusters, estimates.effective_size),
    estimates.clusters as households,
    try_cast(round(coalesce(totals.total, estimates.estimate * estimates.observations)) as bigint)
        as total,
    {{ as_quartile("case when estimates.dimension = 'quartile' then estimates.level end") }}
        as quartile
from estimates
left join {{ ref('dimensions') }} as dimensions using (dimension)
left join with_all_topics as totals
    on
        (estimates.model, estimates.prompt, estimates.metric, estimates.dimension, estimates.level)
        = (totals.model, totals.prompt, totals.metric, totals.dimension, totals.level)
        and estimates.topic is not distinct from totals.topic
where
    estimates.metric in ('score', 'recall', 'top1', 'top5')
    and estimates.level != '(missing)'
    and coalesce(dimensions.is_built_in, true)
