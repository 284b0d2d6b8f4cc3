with pairs as (
    select
        *,
        if({{ is_higher_better('direction', 'one.estimate', 'other.estimate') }}, 1, -1) as sign,
        one.trials as one_trials,
        other.trials as other_trials,
        -- For a thin level's exact test: the most errors that the other side may have.
        if(
            sign = 1,
            1 - other.estimate + {{ arm('other', '1.96', -1) }},
            other.estimate + {{ arm('other', '1.96', 1) }}
        ) as most_other_error
    from {{ ref('int_contrast_tests') }}
),

differences as materialized (
    {{ with_difference('pairs') }}
),

intervals as materialized (
    {{ with_arcsine_interval('differences') }}
),

-- A thin level counts each cluster as one trial, with Clopper and Pearson's exact bound. Errors are
-- counted by unit or by cluster, whichever gives fewer, so that one large cluster proves nothing.
exact_bounds as (
    select
        *,
        if(sign = 1, 1 - one_estimate, one_estimate) as one_error,
        least(one_error, if(sign = 1, 1 - cluster_rate, cluster_rate)) as cautious_error,
        case when is_exact then exact_trials * cautious_error end as failures,
        least_rate(tail, failures, exact_trials) - most_other_error as least_excess,
        coalesce(least_excess > 0, false) as is_thin_and_worse
    from intervals
),

bounded as (
    select
        * replace (
            if(is_thin_and_worse, if(sign = 1, -1, least_excess), ci_low) as ci_low,
            if(is_thin_and_worse, if(sign = 1, -least_excess, 1), ci_high) as ci_high
        )
    from exact_bounds
),

ratios as (
    select
        *,
        case
            when is_rate and sign = 1
                then (1 - one_estimate) / nullif(round(1 - other_estimate, 12), 0)
            when direction = 'lower' and one_estimate >= 0 and other_estimate > 1e-12
                then one_estimate / other_estimate
        end as ratio,
        case when is_rate and t is not null then least(ratio, coalesce(least_ratio, 0)) end
            as ratio_ci_low,
        case when most_ratio is not null and ratio is not null then greatest(ratio, most_ratio) end
            as ratio_ci_high,
        {{ setting('max_ratio') }} as max_ratio,
        {{ contrast_verdict('sign') }} as plain_verdict
    from ({{ with_error_ratio_interval('bounded') }})
)

select
    series_id,
    level_id,
    reference_id,
    one_estimate as estimate,
    other_estimate as other,
    difference,
    ci_low,
    ci_high,
    ratio,
    case
        -- Two rare errors are always within a few points, even where one is thrice the other.
        when
            plain_verdict = 'alike' and is_rate and max_ratio is not null
            and (ratio_ci_high <= max_ratio and ratio_ci_low * max_ratio >= 1) is not true
            then 'cannot tell'
        else plain_verdict
    end as verdict,
    t is null as is_thin_evidence,
    one_clusters as clusters,
    other_clusters,
    tests,
    ratio_ci_low,
    ratio_ci_high,
    verdict = 'worse' and coalesce(if(
        is_exact,
        least_rate(sure_tail, failures, exact_trials) > most_other_error,
        {{ p_value() }} < sure_tail
    ), false) as is_sure
from ratios
-- The thin levels together are no level of the user's, so they show only where they fail.
where level_id >= 0 or verdict = 'worse'
