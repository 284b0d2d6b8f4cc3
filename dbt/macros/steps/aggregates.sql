{#
    `observed` has series_id, aggregation, cluster_id, unit_id, and the columns that aggregations read.
#}
{% macro aggregates(observed) -%}
    {% for name in var('aggregation_models') -%}
        select * from (
            with in_levels as not materialized (
                select * from {{ observed }}
                inner join {{ ref('int_memberships') }} using (unit_id)
                where 'aggregation_' || aggregation = '{{ name }}'
            )

            select * from {{ ref(name) }}('in_levels')
        )
        {% if not loop.last %}union all by name{% endif %}
    {% endfor %}
{%- endmacro %}
