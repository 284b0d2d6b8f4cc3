with series as (
    select * from {{ ref('int_series') }}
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
    ratios.ratio_ci_high
from differences
left join {{ ref('int_error_ratios') }} as ratios
    on
        differences.series_id = ratios.series_id
        and differences.baseline_series_id = ratios.baseline_series_id
        and differences.dimension_id = ratios.dimension_id
        and coalesce(differences.level_id, -1) = coalesce(ratios.level_id, -1)
inner join series as candidates on differences.series_id = candidates.series_id
inner join series as baselines on differences.baseline_series_id = baselines.series_id
order by
    baselines.series_id, candidates.series_id, differences.dimension, differences.level_id
