-- dbt must see each `ref` as it parses, but knows which are published only once it runs.
{% set entrance = ['metrics', 'missing_results', 'observations', 'replicates'] %}
{% for name in var('last_models') | list + own_models() | list + entrance %}
-- depends_on: {{ ref(name) }}
{% endfor %}

{% set nodes = graph.get('nodes', {}).values() %}

with counted as (
    {% for node in nodes if is_published(node) and node.name != this.name %}
        select
            '{{ node.name }}' as table_name,
            (select count(*) from {{ ref(node.name) }}) as row_count,
            {{ as_text(node.config.meta.get('needs')) }} as needs
        union all
    {% endfor %}
    select
        '{{ this.name }}' as table_name,
        cast(null as bigint) as row_count,
        cast(null as varchar) as needs
)

select
    table_name,
    coalesce(row_count, count(*) over ()) as rows,
    needs
from counted
order by table_name
