{{ config(materialized='ephemeral') }}

with paired as (
    select * from {{ ref('int_paired_differences') }}
    where not is_thin_evidence
),

cells as (
    select * from {{ ref('int_cells') }}
    where is_rate
),

worst as (
    select
        series_id,
        baseline_series_id,
        dimension_id,
        count(*) as levels,
        min((sign * round(baseline, 12), level_id))[2] as worst_id
    from paired
    where is_solid
    group by all
),

-- Each level of the candidate is set against the same level of the baseline, alone and jointly with
-- the other levels, and against the baseline's worst, as in `worst_differences`.
questions as (
    select
        paired.*,
        paired.level_id as other_id,
        unnest(['alone', 'joint']) as question,
        unnest([0.025, paired.joint_tail]) as tail
    from paired
    union all by name
    select
        paired.* exclude (paired.covariance),
        worst.worst_id as other_id,
        'worst' as question,
        0.025 / (worst.levels - 1) as tail
    from paired
    inner join worst using (series_id, baseline_series_id, dimension_id)
    where paired.is_solid and paired.level_id != worst.worst_id
),

pairs as (
    select
        questions.*,
        one,  -- noqa: RF02
        other  -- noqa: RF02
    from questions
    inner join cells as one using (series_id, level_id)
    inner join cells as other
        on questions.baseline_series_id = other.series_id and questions.other_id = other.level_id
),

bounds as (
    select
        series_id,
        baseline_series_id,
        dimension_id,
        level_id,
        is_solid,
        min(one_error) as one_error,
        min(other_error) filter (where question = 'alone') as other_error,
        min(if(is_identical, 1, most_ratio)) filter (where question = 'alone') as most,
        min(if(is_identical, 1, most_ratio)) filter (where question = 'joint') as joint_most,
        min(most_ratio) filter (where question = 'worst') as most_of_worst
    from ({{ with_ratio('pairs') }})
    group by all
),

with_worst as (
    select * exclude (is_solid, most_of_worst) from bounds
    union all by name
    select
        series_id,
        baseline_series_id,
        dimension_id,
        max(one_error) as one_error,
        max(other_error) as other_error,
        max(least(most, most_of_worst)) as most
    from bounds
    where is_solid
    group by all
)

select
    own.series_id,
    own.baseline_series_id,
    own.dimension_id,
    own.level_id,
    own.one_error / nullif(round(own.other_error, 12), 0) as error_ratio,
    1 / coalesce(turned.joint_most, turned.most) as ratio_ci_low,
    if(isfinite(own.most), own.most, null) as ratio_ci_high
from with_worst as own
inner join with_worst as turned
    on
        own.series_id = turned.baseline_series_id
        and own.baseline_series_id = turned.series_id
        and own.dimension_id = turned.dimension_id
        and coalesce(own.level_id, -1) = coalesce(turned.level_id, -1)
