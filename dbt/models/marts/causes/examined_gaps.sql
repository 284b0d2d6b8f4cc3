{{ config(contract={'enforced': false}) }}

-- Only a mean can be split into strata and put together again, so a model's first mean stands in
-- for a metric of another aggregation.
with metrics as (
    select * from {{ ref('model_metrics') }}
    where aggregation = 'mean'
    qualify position = min(position) over (partition by model, prompt)
)

select
    cast(row_number() over (
        order by gaps.model, gaps.prompt, dimensions.position
    ) as integer) as gap_id,
    gaps.model,
    gaps.prompt,
    gaps.metric,
    gaps.dimension,
    gaps.worst_level,
    gaps.best_level,
    gaps.gap,
    gaps.verdict = 'differs' as is_sure,
    metrics.is_rate,
    gaps.best > gaps.worst as is_best_higher,
    gaps.levels_compared,
    -- Any pair of levels could have been picked, so an interval must hold for all pairs at once.
    0.025 / (gaps.levels_compared * (gaps.levels_compared - 1) / 2) as tail
from {{ ref('disparities') }} as gaps
inner join metrics using (model, prompt, metric)
inner join {{ ref('dimensions') }} as dimensions using (dimension)
where gaps.worst_level is not null
