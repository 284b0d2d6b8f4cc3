{% set fields = [
    'level_id', 'is_rate', 'estimate', 'clusters', 'is_thin_evidence', 'weight', 'trials',
    'variance', 'degrees', 'pooled_degrees'
] | join(', ') %}

with cells as (
    select
        cells.* exclude (cells.pooled_degrees),
        {{ borrowed_degrees('cells') }} as pooled_degrees,
        levels.is_reference
    from {{ ref('int_cells') }} as cells
    inner join {{ ref('int_levels') }} as levels using (level_id)
    where not cells.is_missing
),

referents as (
    select
        series_id,
        dimension_id,
        struct_pack({{ fields }}, merit := null) as other
    from cells
    where is_reference
),

-- What each level is set against, in the shape of a cell.
others as (
    select
        series_id,
        level_id,
        cast(null as integer) as reference_id,
        covariance,
        struct_pack({{ fields }}, merit := null) as other
    from {{ ref('int_rests') }}
    union all by name
    select
        cells.series_id,
        cells.level_id,
        referents.other.level_id as reference_id,
        covariances.covariance,
        referents.other
    from cells
    inner join referents using (series_id, dimension_id)
    left join {{ ref('int_level_covariances') }} as covariances
        on
            cells.series_id = covariances.series_id
            and covariances.level_id = greatest(cells.level_id, referents.other.level_id)
            and covariances.other_level_id = least(cells.level_id, referents.other.level_id)
    where not cells.is_reference
),

-- Bonferroni's correction for the levels that get an interval. Two levels, each against the other,
-- are one test.
pairs as (
    select
        others.*,
        one,  -- noqa: RF02
        one.is_rate,
        one.direction,
        if({{ is_higher_better('one.direction', 'one.estimate', 'others.other.estimate') }}, 1, -1)
            as sign,
        one.trials as one_trials,
        others.other.trials as other_trials,
        if(
            others.reference_id is null and count(*) over family = 2,
            1, greatest(1, count(*) filter (where one.is_solid) over family)
        ) as tests,
        0.025 / tests as tail
    from others
    inner join cells as one using (series_id, level_id)
    window family as (partition by one.series_id, one.dimension_id, others.reference_id)
),

differences as materialized (
    {{ with_difference('pairs') }}
),

intervals as materialized (
    {{ with_arcsine_interval('differences') }}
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
        {{ setting('max_ratio') }} as max_ratio
    from ({{ with_error_ratio_interval('intervals') }})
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
            {{ contrast_verdict('sign') }} = 'alike' and is_rate and max_ratio is not null
            and (ratio_ci_high <= max_ratio and ratio_ci_low * max_ratio >= 1) is not true
            then 'cannot tell'
        else {{ contrast_verdict('sign') }}
    end as verdict,
    t is null as is_thin_evidence,
    one_clusters as clusters,
    other_clusters,
    tests,
    ratio_ci_low,
    ratio_ci_high
from ratios
