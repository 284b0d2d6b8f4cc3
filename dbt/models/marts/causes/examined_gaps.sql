{{ config(contract={'enforced': false}) }}

-- Only a mean can be split into strata and put together again, so a model's first mean stands in
-- for a metric of another aggregation.
with metrics as (
    select * from {{ ref('model_metrics') }}
    where is_mean_of_outcomes and not is_replicate
    qualify position = min(position) over (partition by model, prompt)
),

-- The level that is surely worse, or else looks worse. The reference comes before the rest.
failed as (
    select
        contrasts.*,
        metrics.is_rate,
        metrics.unit = 'label' and metrics.counts_each_topic as is_mean_over_topics,
        {{ is_higher_better('metrics.direction', 'contrasts.estimate', 'contrasts.other') }}
            as is_best_higher,
        if(is_best_higher, -contrasts.difference, contrasts.difference) as gap
    from {{ ref('contrasts') }} as contrasts
    inner join metrics using (model, prompt, metric)
    semi join {{ ref('int_levels') }} using (dimension, level)
    where contrasts.topic is null and not contrasts.is_thin_evidence and gap > 1e-12
    qualify row_number() over (
        partition by contrasts.model, contrasts.prompt, contrasts.dimension
        order by
            not contrasts.is_sure,
            contrasts.verdict != 'worse',
            contrasts.against = '(rest)',
            -round(gap, 12),
            contrasts.level
    ) = 1
)

select
    cast(row_number() over (
        order by failed.model, failed.prompt, dimensions.position
    ) as integer) as gap_id,
    failed.model,
    failed.prompt,
    failed.metric,
    failed.dimension,
    failed.level as worst_level,
    failed.against as best_level,
    failed.gap,
    failed.verdict = 'worse' as is_worse,
    failed.is_rate,
    failed.is_mean_over_topics,
    failed.is_best_higher,
    disparities.levels_compared,
    -- Any of the levels could have been picked, so an interval must hold for all at once.
    0.025 / failed.tests as tail
from failed
inner join {{ ref('disparities') }} as disparities using (model, prompt, metric, dimension)
inner join {{ ref('dimensions') }} as dimensions using (dimension)
