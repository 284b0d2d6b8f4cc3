{# `series` has series_id, is_rate, direction, is_by_label and counts_each_topic. #}
{% macro cells(aggregates, series) -%}
    with described as (
        select
            -- A rare label's positives may all be missing by chance, and the variance with them, and
            -- so may the events of a count that is zero in every level. Both gain the square of
            -- Wilson's margin for an event that was never seen, over t.
            summed.* replace (summed.jackknife_variance + if(
                not series.is_rate and (
                    (series.is_by_label and not series.counts_each_topic)
                    or bool_and(summed.estimate = 0) over (partition by series_id)
                ),
                4 / pow(summed.weight + 4, 2),
                0
            ) as jackknife_variance),
            levels.dimension_id,
            levels.is_missing,
            series.is_rate,
            series.direction,
            if(series.direction = 'higher', 1, -1) as sign
        from ({{ over_clusters(aggregates) }}) as summed
        inner join {{ ref('int_levels') }} as levels using (level_id)
        inner join {{ series }} as series using (series_id)
    ),

    cells as (
        {{ with_interval('described', ['series_id', 'dimension_id']) }}
    )

    select
        *,
        not is_thin_evidence and not is_missing as is_solid,
        {{ merit('direction', 'estimate') }} as merit,
        cast(null as ubigint) as label_set
    from cells
{%- endmacro %}

{% macro over_clusters(aggregates, copies=1) -%}
    select
        series_id,
        level_id,
        cast(sum({{ copies }} * observations) as bigint) as observations,
        cast(sum(if(is_counted, {{ copies }}, 0)) as bigint) as clusters,
        sum({{ copies }} * size) as weight,
        sum({{ copies }} * size * abs(size)) / weight as typical_size,
        -- An aggregation that does not apply the sampling weights lacks their two columns.
        min(efficiency) is not null as applies_weights,
        weight * coalesce(min(mass_per_trial), 1) as mass,
        coalesce(min(efficiency), 1) as efficiency,
        {{ effective_clusters('clusters', 'coalesce(min(efficiency), 1)', 'weight / typical_size') }}
            as effective_clusters,
        min(estimate) as estimate,
        sum({{ copies }} * {{ times() }} * influence * influence) as signed_variance,
        if(signed_variance < 0, 0, signed_variance) as jackknife_variance,
        sum({{ copies }} * {{ times() }} * influence * influence * influence) as cubes,
        sum({{ copies }} * greatest(0, observations)) as appearances,
        min(trials) as given_trials
    from {{ aggregates }}
    where estimate is not null
    group by series_id, level_id
{%- endmacro %}
