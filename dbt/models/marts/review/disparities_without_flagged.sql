-- All models lose the same images, whichever model's vectors flagged them.
with flagged as (
    select distinct
        flag,
        image_id as unit_id
    from {{ ref('flagged_images') }}
),

flags as (
    select
        flag,
        count(*) as flagged
    from flagged
    group by all
),

kept_series as (
    select
        series.* exclude (series.series_id),
        flags.*,
        cast(row_number() over (order by series.series_id, flags.flag) as integer) as series_id
    from {{ ref('int_series') }} as series
    inner join {{ ref('model_metrics') }} as metrics using (model, prompt, metric)
    cross join flags
    where series.topic is null and metrics.is_lead and not (series.is_by_label or series.is_recipe)
),

observed as not materialized (
    select
        kept_series.series_id,
        kept_series.aggregation,
        units.cluster_id,
        outcomes.*
    from {{ ref('int_outcomes') }} as outcomes
    inner join kept_series using (model, prompt, metric)
    inner join {{ ref('int_units') }} as units using (unit_id)
    anti join flagged using (flag, unit_id)
),

kept_aggregates as (
    {{ aggregates('observed') }}
),

kept_cells as (
    {{ cells('kept_aggregates', 'kept_series') }}
),

kept_influences as (
    {{ influences('kept_aggregates', 'kept_cells') }}
),

kept_covariances as (
    {{ level_covariances('kept_influences') }}
),

kept_widest as (
    {{ widest_differences('kept_cells', 'kept_series', 'kept_covariances') }}
),

kept as (
    {{ disparities('kept_cells', 'kept_series', 'kept_widest') }}
)

select
    whole.model,
    whole.prompt,
    whole.metric,
    whole.dimension,
    kept_series.flag,
    kept_series.flagged,
    kept.worst_level,
    kept.best_level,
    kept.worst,
    kept.best,
    kept.gap,
    kept.ci_low,
    kept.ci_high,
    coalesce(kept.verdict, 'cannot tell') as verdict,
    whole.worst_level as worst_level_with,
    whole.gap as gap_with,
    whole.ci_low as ci_low_with,
    whole.ci_high as ci_high_with,
    whole.verdict as verdict_with
from {{ ref('disparities') }} as whole
inner join kept_series using (model, prompt, metric)
left join kept using (series_id, dimension)
order by kept_series.series_id, whole.dimension
