{% macro most_held_equal() -%}
    8
{%- endmacro %}
