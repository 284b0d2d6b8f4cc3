with gaps as (
    select * from {{ ref('examined_gaps') }}
),

outcomes as (
    select * from {{ ref('examined_strata') }}
),

strata as (
    select
        gap_id,
        factor_id,
        stratum,
        least(
            count(distinct cluster_id) filter (where is_one) + sum(if(is_one, copies - 1, 0)),
            count(distinct cluster_id) filter (where not is_one) + sum(if(is_one, 0, copies - 1))
        ) as fewest,
        fewest >= {{ setting('min_clusters') }} as is_tested
    from outcomes
    group by gap_id, factor_id, stratum
    having fewest > 0
),

-- The intervals hold for all of a gap's rows at once: its factors share the 5%, then their levels.
tests as (
    select
        strata.*,
        cast(row_number() over (
            order by strata.gap_id, strata.factor_id, strata.stratum
        ) as integer) as test_id,
        cast(dense_rank() over (order by strata.gap_id, strata.factor_id) as integer) as pool_id,
        gaps.is_rate,
        gaps.tail
        / greatest(1, count(distinct if(strata.is_tested, strata.factor_id, null)) over of_gap)
        / greatest(1, count(*) filter (where strata.is_tested) over of_factor) as tail
    from strata
    inner join gaps using (gap_id)
    window
        of_gap as (partition by strata.gap_id),
        of_factor as (partition by strata.gap_id, strata.factor_id)
),

tested as not materialized (
    select
        outcomes.*,
        tests.test_id
    from outcomes
    inner join tests using (gap_id, factor_id, stratum)
),

sides as materialized (
    select
        sides.*,
        tests.is_rate
    from ({{ two_sides('tested', 'tests', copies='copies') }}) as sides
    inner join tests using (test_id)  -- noqa: AL04
),

-- As in `contrasts`. Newcombe's interval would accuse a level of five photos for two rare errors.
differences as (
    {{ with_arcsine_interval('sides') }}
)

select
    gaps.model,
    gaps.prompt,
    gaps.metric,
    gaps.dimension,
    gaps.worst_level,
    gaps.best_level,
    factors.factor as within,
    factors.kind,
    tests.stratum as level,
    coalesce(levels.label, tests.stratum) as label,
    if(gaps.is_best_higher, differences.other_estimate, differences.one_estimate) as worst,
    if(gaps.is_best_higher, differences.one_estimate, differences.other_estimate) as best,
    differences.difference as gap,
    differences.ci_low,
    differences.ci_high,
    case
        when differences.ci_low > 0 then 'differs'
        when differences.ci_high < 0 then 'reversed'
        else 'cannot tell'
    end as verdict,
    if(gaps.is_best_higher, differences.other_clusters, differences.one_clusters) as worst_clusters,
    if(gaps.is_best_higher, differences.one_clusters, differences.other_clusters) as best_clusters,
    differences.t is null as is_thin_evidence
from differences
inner join tests using (test_id)
inner join gaps using (gap_id)
inner join {{ ref('int_factors') }} as factors using (dimension, factor_id)
left join {{ ref('int_levels') }} as levels
    on
        factors.kind = 'dimension'
        and factors.factor = levels.dimension
        and tests.stratum = levels.level
order by gaps.gap_id, factors.factor_id, levels.position, tests.stratum
