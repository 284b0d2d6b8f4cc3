{# `series` has series_id, is_rate and sign. #}
{% macro cells(aggregates, series) -%}
    with described as (
        select
            summed.*,
            levels.dimension_id,
            levels.is_missing,
            series.is_rate,
            series.sign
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
        -- Rounded, so that the order in which sums were added up cannot break a tie.
        sign * round(estimate, 12) as merit
    from cells
{%- endmacro %}

{% macro over_clusters(aggregates) -%}
    select
        series_id,
        level_id,
        cast(sum(observations) as bigint) as observations,
        count(*) as clusters,
        sum(size) as weight,
        sum(size * size) / weight as typical_size,
        min(estimate) as estimate,
        sum(influence * influence) as jackknife_variance
    from {{ aggregates }}
    where estimate is not null
    group by series_id, level_id
{%- endmacro %}
