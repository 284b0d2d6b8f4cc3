{{ config(materialized='ephemeral') }}

with cells as (
    select
        cells.*,
        levels.step
    from {{ ref('int_cells') }} as cells
    inner join {{ ref('int_levels') }} as levels using (level_id)
    where levels.step is not null
),

centred as (
    select
        *,
        step - sum(mass * step) over dimension / sum(mass) over dimension as distance
    from cells
    window dimension as (partition by series_id, dimension_id)
    qualify count(*) over dimension > 1
),

-- The least-squares slope is a sum of the levels' estimates, each times its coefficient.
terms as (
    select
        *,
        mass * distance / sum(mass * distance * distance) over dimension as coefficient,
        coefficient * coefficient * variance as term_variance
    from centred
    window dimension as (partition by series_id, dimension_id)
),

shared_parts as (
    select
        series_id,
        terms.dimension_id,
        min(shared.times) * (
            pow(sum(terms.coefficient * shared.influence), 2)
            - sum(pow(terms.coefficient * shared.influence, 2))
        ) as covariance,
        greatest(0, max(shared.counted_levels) - 1) as recounted
    from {{ ref('int_shared_influences') }} as shared
    inner join terms using (series_id, level_id)
    group by series_id, terms.dimension_id, shared.cluster_id
),

shared as (
    select
        series_id,
        dimension_id,
        sum(covariance) as covariance,
        sum(recounted) as recounted
    from shared_parts
    group by all
),

slopes as (
    select
        series_id,
        dimension_id,
        count(*) as levels,
        -- Means over different labels can rise or fall for that reason alone.
        count(*) filter (where terms.is_solid) < 2 or count(distinct terms.label_set) > 1
            as is_thin_evidence,
        sum(terms.coefficient * terms.estimate) as slope,
        max(abs(terms.estimate)) as scale,
        -- A shared cluster cancels its own effect, but not the luck of each photo.
        greatest(
            sum(terms.term_variance) + coalesce(shared.covariance, 0),
            sum(if(terms.is_rate, terms.term_variance * terms.trials / terms.weight, 0))
        ) as slope_variance,
        -- Satterthwaite's, and no more than the clusters allow.
        greatest(1, least(
            sum(terms.effective_clusters) - coalesce(shared.recounted, 0) - 1,
            pow(sum(terms.term_variance), 2)
            / nullif(sum(pow(terms.term_variance, 2) / terms.degrees), 0)
        )) as slope_degrees
    from terms
    left join shared using (series_id, dimension_id)
    group by series_id, dimension_id, shared.covariance, shared.recounted
),

margins as (
    select
        *,
        case when not is_thin_evidence then t_critical(0.025, slope_degrees) end
        * sqrt(slope_variance) + {{ rounding('scale') }} as margin
    from slopes
)

select
    series_id,
    dimension_id,
    slope,
    slope - margin as ci_low,
    slope + margin as ci_high,
    is_thin_evidence,
    levels
from margins
