{#
    Each contrast with its share of two chances of a false alarm: that of its dimension, which sets
    its interval, and that of the model's whole audit, which decides whether it is sure.
#}

with sides as (
    select
        sides.*,
        model,
        prompt,
        series.is_rate,
        series.direction,
        roles.tolerance,
        roles.is_lead,
        thin.exact_trials,
        thin.cluster_rate,
        level_id < 0 as is_pool,
        thin.exact_trials is not null and not sides.other.is_thin_evidence as is_exact,
        is_pool or is_exact as is_small,
        not sides.one.is_thin_evidence and not is_pool as is_solid,
        -- A metric that is the same everywhere, as where no result is missing, can show no gap.
        max(abs(sides.one.estimate - sides.other.estimate)) over (partition by series_id) as widest,
        is_small or (is_solid and not sides.other.is_thin_evidence) as is_tested,
        roles.is_judged and series.topic is null and is_tested and widest > 1e-12 as has_share
    from {{ ref('int_matched_sides') }} as sides
    inner join {{ ref('int_series') }} as series using (series_id)
    inner join {{ ref('int_metric_roles') }} as roles using (model, prompt, metric)
    left join {{ ref('int_thin_trials') }} as thin using (series_id, level_id)
),

counted as (
    select
        *,
        count_if(not is_pool) over family as levels,
        count_if(is_solid) over family as solid_tests,
        count_if(is_exact) over family as exact_tests,
        count_if(is_pool) over family as pool_tests,
        count(distinct [dimension_id, reference_id]) filter (where has_share)
            over (partition by series_id) as families,
        count(distinct series_id) filter (where has_share and is_lead) over of_model as leads,
        count(distinct series_id) filter (where has_share and not is_lead) over of_model
            as other_metrics
    from sides
    window
        family as (partition by series_id, dimension_id, reference_id),
        of_model as (partition by model, prompt)
),

shares as (
    select
        *,
        -- Bonferroni's correction. Two levels, each against the other, are one two-sided test.
        case
            when is_pool then 1 + sign(exact_tests)
            when is_exact then exact_tests * (1 + pool_tests)
            when reference_id is null and levels = 2 then 1
            else greatest(1, solid_tests)
        end as tests,
        -- However many thin levels there are, they get at most half of a dimension's share.
        least(exact_tests + pool_tests, greatest(1, solid_tests)) as small_tests,
        if(is_small, small_tests / tests, 1) / (solid_tests + small_tests) as level_share,
        -- The lead metric gets two thirds, and the other judged metrics share the rest.
        if(is_lead, 2, 1 / other_metrics) / (2 * leads + sign(other_metrics)) as metric_share
    from counted
)

select
    series_id,
    level_id,
    reference_id,
    one,
    other,
    covariance,
    is_rate,
    direction,
    tolerance,
    is_exact,
    exact_trials,
    cluster_rate,
    cast(tests as bigint) as tests,
    0.025 / tests as tail,
    if(has_share, {{ false_alarms('groups') }} * metric_share * level_share / families, null)
        as sure_tail
from shares
