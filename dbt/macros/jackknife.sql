{# `sums` has series_id, level_id, cluster_id, observations, size and total. #}
{% macro jackknife(sums) -%}
    with ratios as (
        select
            series_id,
            level_id,
            count(*) as clusters,
            sum(size) as level_size,
            sum(total) / nullif(level_size, 0) as estimate
        from {{ sums }}
        group by all
    )

    select
        series_id,
        level_id,
        cluster_id,
        observations,
        size,
        estimate,
        sqrt(1 - 1 / clusters) * (total - size * estimate) / nullif(level_size - size, 0)
            as influence
    from {{ sums }}
    inner join ratios using (series_id, level_id)
{%- endmacro %}
