{% macro as_quartile(level) -%}
    cast({{ level }} as enum('poor', 'low-mid', 'up-mid', 'rich'))
{%- endmacro %}
