{# `observed` has series_id, aggregation, unit_id, cluster_id, topic, truth, score, value, weight. #}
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
