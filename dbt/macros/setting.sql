{% macro setting(name) -%}
    (select {{ name }} from {{ ref('stg_settings') }})
{%- endmacro %}
