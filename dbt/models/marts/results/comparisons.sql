with series as (
    select * from {{ ref('int_estimated_series') }}
),

-- A sure difference allows for every pair of models. In a level, it also allows for every level of
-- every dimension, and for every judged metric.
families as (
    select
        count(distinct [model, prompt]) as entrants,
        entrants * (entrants - 1) / 2 as pairs,
        count(distinct metric) filter (where roles.is_judged) as metrics,
        (
            select count(*) from {{ ref('int_levels') }} as levels
            where levels.dimension != 'overall'
        ) as levels
    from series
    inner join {{ ref('int_metric_roles') }} as roles using (model, prompt, metric)
    where not series.is_replicate
),

differences as (
    {{ comparisons(ref('int_paired_differences'), ref('int_worst_differences')) }}
)

select
    baselines.model as baseline_model,
    baselines.prompt as baseline_prompt,
    candidates.model,
    candidates.prompt,
    candidates.metric,
    differences.dimension,
    differences.level,
    differences.baseline,
    differences.candidate,
    differences.difference,
    differences.ci_low,
    differences.ci_high,
    differences.verdict,
    differences.is_thin_evidence,
    differences.label,
    differences.gate_ci_low,
    differences.gate_ci_high,
    ratios.error_ratio,
    ratios.ratio_ci_low,
    ratios.ratio_ci_high,
    differences.standard_error,
    differences.degrees,
    coalesce(
        differences.p_value * families.pairs
        * if(differences.dimension = 'overall', 1, families.levels * families.metrics) < 0.05, false
    ) as is_sure
from differences
cross join families
left join {{ ref('int_error_ratios') }} as ratios
    on
        differences.series_id = ratios.series_id
        and differences.baseline_series_id = ratios.baseline_series_id
        and differences.dimension_id = ratios.dimension_id
        and coalesce(differences.level_id, -1) = coalesce(ratios.level_id, -1)
inner join series as candidates on differences.series_id = candidates.series_id
inner join series as baselines on differences.baseline_series_id = baselines.series_id
order by
    baselines.own_series_id, candidates.own_series_id, differences.dimension, differences.level_id
