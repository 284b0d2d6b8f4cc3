with worse as (
    select
        contrasts.*,
        levels.level_id,
        metrics.position as metric_position,
        -- Cohen's h for a rate and his d for a mean, which put all metrics on one scale.
        round(case
            when metrics.is_rate
                then abs({{ arcsine_z(
                    'least(1, contrasts.estimate)', 2, 'least(1, contrasts.other)', 2
                ) }})
            else abs(contrasts.difference) / nullif(roles.standard_deviation, 0)
        end, 9) as effect_size
    from {{ ref('contrasts') }} as contrasts
    inner join {{ ref('model_metrics') }} as metrics using (model, prompt, metric)
    inner join {{ ref('int_metric_roles') }} as roles using (model, prompt, metric)
    left join {{ ref('int_levels') }} as levels using (dimension, level)
    where
        contrasts.topic is null
        and contrasts.verdict = 'worse'
        and (contrasts.is_sure or metrics.is_lead)
        and not metrics.is_replicate
    -- A level that is worse than both the reference and the rest has one row.
    qualify row_number() over (
        partition by model, prompt, metric, dimension, level
        order by not contrasts.is_sure, contrasts.against = '(rest)'
    ) = 1
),

gaps as (
    select
        *,
        row_number() over (
            partition by model, prompt
            order by not is_sure, -effect_size, metric_position, dimension, level
        ) as position
    from worse
),

-- A level overlaps another when four fifths of it lie within the other, and at most two thirds of
-- the remaining units do. So a level does not overlap all others merely by being large.
members as (
    select
        memberships.*,
        levels.dimension_id
    from {{ ref('int_memberships') }} as memberships
    inner join {{ ref('int_levels') }} as levels using (level_id)
    where levels.dimension in (select gaps.dimension from gaps)
),

crossed as (
    select
        one.level_id,
        other.level_id as other_level_id,
        one.dimension_id,
        other.dimension_id as other_dimension_id,
        count(*) as units
    from members as one
    inner join members as other using (unit_id)
    where one.dimension_id != other.dimension_id
    group by all
),

nested as (
    select
        level_id,
        other_level_id,
        units,
        sum(units) over (partition by level_id, other_dimension_id) as own_units,
        sum(units) over (partition by other_level_id, dimension_id) as other_units,
        sum(units) over (partition by dimension_id, other_dimension_id) as all_units
    from crossed
    qualify units >= 0.8 * own_units and 3 * (other_units - units) <= 2 * (all_units - own_units)
),

overlapping as (
    select
        level_id,
        other_level_id
    from nested
    union
    select
        other_level_id as level_id,
        level_id as other_level_id
    from nested
),

repeats as (
    select
        model,
        prompt,
        gaps.position,
        coalesce(
            min(earlier.position) filter (
                where (earlier.dimension, earlier.level) = (gaps.dimension, gaps.level)
            ),
            min(earlier.position) filter (where overlapping.level_id is not null)
        ) as repeats
    from gaps
    inner join gaps as earlier using (model, prompt)
    left join overlapping
        on gaps.level_id = overlapping.level_id and earlier.level_id = overlapping.other_level_id
    where earlier.position < gaps.position
    group by model, prompt, gaps.position
)

select
    gaps.model,
    gaps.prompt,
    gaps.position,
    gaps.metric,
    gaps.dimension,
    gaps.level,
    gaps.label,
    gaps.against,
    gaps.against_label,
    gaps.estimate,
    gaps.other,
    gaps.difference,
    gaps.ci_low,
    gaps.ci_high,
    gaps.ratio,
    gaps.clusters,
    gaps.is_thin_evidence,
    gaps.is_sure,
    gaps.effect_size,
    repeats.repeats
from gaps
left join repeats using (model, prompt, position)
order by gaps.model, gaps.prompt, gaps.position
