with estimates as (
    select * from {{ ref('estimates') }}
    union all by name
    select * exclude (prevalence) from {{ ref('topic_estimates') }}
    where metric = 'recall' and dimension in ('overall', 'quartile')
)

select
    estimates.* exclude (estimates.label, estimates.clusters),
    estimates.clusters as households,
    try_cast(round(estimates.estimate * estimates.observations) as bigint) as total,
    {{ as_quartile("case when estimates.dimension = 'quartile' then estimates.level end") }}
        as quartile
from estimates
left join {{ ref('dimensions') }} as dimensions using (dimension)
where
    estimates.metric in ('score', 'recall', 'top1', 'top5')
    and estimates.level != '(missing)'
    and coalesce(dimensions.is_built_in, true)
