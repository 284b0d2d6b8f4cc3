{% macro is_published(node) -%}
    {{ return(
        node.resource_type in ('model', 'seed')
        and node.config.materialized != 'ephemeral'
        and node.config.meta.get('is_published', node.config.contract.enforced)
    ) }}
{%- endmacro %}
