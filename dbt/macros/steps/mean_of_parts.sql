{# `parts` has series_id, level_id, part_id, which is a series of `aggregates`, and its weight. #}
{% macro mean_of_parts(aggregates, parts) -%}
    with counted as (
        select
            *,
            count(*) over (partition by series_id, level_id) as parts
        from {{ parts }}
    )

    select
        counted.series_id,
        counted.level_id,
        aggregates.cluster_id,
        sum(aggregates.observations) as observations,
        sum(aggregates.size / counted.weight / counted.parts) as share,
        sum(aggregates.influence / counted.parts) as influence,
        bool_or(aggregates.is_counted) as is_counted
    from {{ aggregates }} as aggregates
    inner join counted
        on aggregates.series_id = counted.part_id and aggregates.level_id = counted.level_id
    group by all
{%- endmacro %}
