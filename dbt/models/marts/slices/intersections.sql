with corners as (
    select
        *,
        null as merit,
        if(level_id = 3, -1, 1) as part,
        (estimate * trials + 0.5) / (trials + 1) as smoothed
    from {{ ref('intersection_corners') }}
),

-- From the three neighbours: what the cell would be if the two levels' effects added up, and if
-- they multiplied the odds.
neighbours as (
    select
        test_id,
        sum(part * estimate) as added,
        1 / (1 + exp(-sum(
            case when is_rate then part * ln(smoothed / (1 - smoothed)) end
        ))) as multiplied,
        list(estimate) filter (where level_id < 3) as alone,
        -- The trials that the estimate is worth, by the delta method, on the less certain scale.
        least(
            1 / sum(1 / trials),
            1 / (multiplied * (1 - multiplied) * sum(1 / (trials * smoothed * (1 - smoothed))))
        ) as worth,
        struct_pack(
            level_id := null,
            merit := null,
            clusters := min(clusters),
            is_thin_evidence := bool_or(is_thin_evidence),
            variance := sum(variance),
            degrees := min(degrees),
            pooled_degrees := min(pooled_degrees)
        ) as pooled
    from corners
    where level_id > 0
    group by test_id
),

-- The parts explain the worst of those two, and as much as either does alone.
pairs as (
    select
        tests.* rename (other_level_id as second_level_id),  -- noqa: RF02
        one,  -- noqa: RF02
        one.observations,
        one.is_label_mix_equal,
        tests.sign * list_min([
            tests.sign * each  -- noqa: RF02
            for each in [neighbours.added, neighbours.multiplied] || neighbours.alone
        ]) as worst,
        one.trials as one_trials,
        neighbours.worth as other_trials,
        struct_insert(
            neighbours.pooled,
            is_rate := tests.is_rate,
            estimate := if(tests.is_rate, least(1, greatest(0, worst)), worst),
            trials := other_trials,
            weight := other_trials
        ) as other,
        cast(null as double) as covariance,
        0.025 / tests.tests as tail
    from {{ ref('intersection_tests') }} as tests
    inner join neighbours using (test_id)
    inner join corners as one using (test_id)
    where one.level_id = 0
),

differences as materialized (
    {{ with_difference('pairs') }}
),

worse as (
    select * from ({{ with_arcsine_interval('differences') }})
    where greatest(sign * ci_low, sign * ci_high) < 0
)

select
    metrics.model,
    metrics.prompt,
    metrics.metric,
    one.dimension,
    one.level,
    other.dimension as other_dimension,
    other.level as other_level,
    one.label || ' / ' || other.label as label,
    worse.observations,
    worse.one_clusters as clusters,
    worse.one_estimate as estimate,
    worse.other_estimate as expected,
    worse.difference,
    worse.ci_low,
    worse.ci_high,
    worse.is_label_mix_equal,
    worse.tests,
    metrics.is_judged and {{ p_value() }} * worse.tests < {{ false_alarms('intersections') }}
        as is_sure
from worse
inner join {{ ref('searched_metrics') }} as metrics using (series_id)
inner join {{ ref('int_levels') }} as one on worse.level_id = one.level_id
inner join {{ ref('int_levels') }} as other on worse.second_level_id = other.level_id
order by metrics.series_id asc, abs(worse.difference) desc, worse.test_id asc
