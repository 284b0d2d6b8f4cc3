{% macro most_judged_classes() -%}
    50
{%- endmacro %}
