{#
    `observed` has series_id, aggregation, cluster_id, unit_id, and the columns that aggregations read.
    `aggregations` lists their models, where not all are needed.
#}
{% macro aggregates(observed, aggregations=none) -%}
    {% for name in aggregations or var('aggregation_models') -%}
        select * from (
            with in_levels as not materialized (
                select * replace (coalesce(sample_weight, 1) as sample_weight) from {{ observed }}
                inner join {{ ref('int_memberships') }} using (unit_id)
                where 'aggregation_' || aggregation = '{{ name }}'
            )

            select * from {{ ref(name) }}('in_levels')
        )
        {% if not loop.last %}union all by name{% endif %}
    {% endfor %}
{%- endmacro %}
