with metrics as (
    select * from {{ ref('model_metrics') }}
    where is_comparable and not is_replicate
),

levels as (
    select
        *,
        clusters >= {{ setting('min_clusters') }} as is_large
    from {{ ref('int_levels') }}
    where not is_missing
),

lacking as (
    select
        lacking.model,
        lacking.metric,
        level_id,
        sum(coalesce(units.sample_weight, 1)) / min(coalesce(levels.mass, levels.images))
            as missing_share
    from {{ ref('int_lacking_units') }} as lacking
    inner join {{ ref('int_units') }} as units using (unit_id)
    inner join {{ ref('int_memberships') }} using (unit_id)
    inner join levels using (level_id)
    group by all
),

-- A model must not rise in the ranking by giving no result for its hardest images.
candidates as (
    select
        model,
        prompt,
        metric,
        dimension,
        level,
        levels.label,
        levels.position,
        estimates.estimate,
        estimates.ci_low,
        estimates.ci_high,
        coalesce(estimates.is_thin_evidence, true) as is_thin,
        coalesce(lacking.missing_share, 0) as missing,
        round(missing, 12) >= 0.5 and levels.is_large as is_mostly_missing,
        case
            when metrics.is_rate
                then {{ merit('metrics.direction', "
                    coalesce(estimates.estimate, 0) * (1 - missing)
                    + if(metrics.direction = 'higher', 0, missing)
                ") }}
            when is_mostly_missing then cast('-inf' as double)
            else {{ merit('metrics.direction', 'estimates.estimate') }}
        end as merit
    from metrics
    cross join levels
    left join {{ ref('estimates') }} as estimates using (model, prompt, metric, dimension, level)
    left join lacking using (model, metric, level_id)
    where
        not is_thin
        or is_mostly_missing
        or (dimension = 'overall' and estimates.level is not null)
)

select
    model,
    prompt,
    metric,
    dimension,
    level,
    label,
    estimate,
    ci_low,
    ci_high,
    is_thin as is_thin_evidence,
    missing as missing_share,
    merit
from candidates
qualify
    row_number() over (partition by model, prompt, metric, dimension order by merit, position) = 1
order by model, prompt, metric, dimension
