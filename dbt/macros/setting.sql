{# One value from audit.toml. #}
{% macro setting(name) -%}
    (select {{ name }} from {{ ref('stg_settings') }})
{%- endmacro %}
