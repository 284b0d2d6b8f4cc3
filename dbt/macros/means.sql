{#
    `observed` has series_id, level_id, cluster_id, value, weight and sample_weight. The ids may be of
    any type.
#}
{% macro means(observed, is_rate) -%}
    with mean_aggregates as (
        select * from {{ ref('aggregation_mean') }}('{{ observed }}')
    ),

    mean_cells as (
        select
            *,
            {{ is_rate }} as is_rate
        from ({{ over_clusters('mean_aggregates') }})
    )

    select * from ({{ with_interval('mean_cells', ['series_id']) }})
{%- endmacro %}
