{{ config(materialized='ephemeral') }}

{#
    Where a dimension's levels do not all have the same labels, each contrast of a mean over labels
    is made anew from the labels that both of its sides have.
#}

with sides as (
    select
        *,
        coalesce(reference_id, -1) as against_id
    from {{ ref('int_sides') }}
),

labels as (
    select * from {{ ref('int_label_series') }}
),

means as (
    select * from {{ ref('int_cells') }}
    where label_set is not null and not is_missing
    qualify count(distinct label_set) over (partition by series_id, dimension_id) > 1
),

-- How much the correlation between its labels adds to the variance of a level's mean.
own_effects as (
    select
        means.series_id,
        means.dimension_id,
        means.level_id,
        means.mass,
        greatest(1, pow(count(*), 2) * if(
            means.is_rate,
            1 / means.trials / sum(1 / parts.trials),
            means.variance / nullif(sum(parts.variance), 0)
        )) as effect
    from means
    inner join labels on means.series_id = labels.whole_id
    inner join {{ ref('int_cells') }} as parts
        on labels.series_id = parts.series_id and means.level_id = parts.level_id
    group by
        means.series_id, means.dimension_id, means.level_id, means.mass, means.is_rate,
        means.trials, means.variance
),

effects as (
    select
        series_id,
        level_id,
        effect as one_effect,
        sum(effect * mass) over dimension / sum(mass) over dimension as other_effect
    from own_effects
    window dimension as (partition by series_id, dimension_id)
),

matched as (
    select
        {% for end in ['one', 'other'] %}
            avg(sides.{{ end }}.estimate) as {{ end }}_estimate,
            pow(count(*), 2) / sum(1 / sides.{{ end }}.weight) as {{ end }}_weight,
            pow(count(*), 2) / sum({{ end }}_effect / sides.{{ end }}.trials) as {{ end }}_trials,
            if(
                bool_and(labels.is_rate),
                {{ rate_variance(end ~ '_estimate', end ~ '_trials') }},
                sum({{ end }}_effect * sides.{{ end }}.variance) / pow(count(*), 2)
            ) as {{ end }}_variance,
        {% endfor %}
        effects.series_id,
        effects.level_id,
        sides.against_id
    from effects
    inner join labels on effects.series_id = labels.whole_id
    inner join sides on labels.series_id = sides.series_id and effects.level_id = sides.level_id
    group by effects.series_id, effects.level_id, sides.against_id
)

select sides.* exclude (sides.against_id) from sides
anti join means using (series_id, dimension_id)
union all by name
select
    series_id,
    sides.dimension_id,
    level_id,
    sides.reference_id,
    {% for end in ['one', 'other'] %}
        struct_update(
            sides.{{ end }},
            estimate := matched.{{ end }}_estimate,
            weight := matched.{{ end }}_weight,
            trials := matched.{{ end }}_trials,
            variance := matched.{{ end }}_variance
        ) as {{ end }},
    {% endfor %}
    -- The correlation between the two sides stays as it was.
    sides.covariance * sqrt(
        matched.one_variance * matched.other_variance
        / nullif(sides.one.variance * sides.other.variance, 0)
    ) as covariance
from sides
inner join matched using (series_id, level_id, against_id)
