{% macro paired_margin(variance, clusters, trials, tail=0.025) -%}
    {%- set t = 't_critical(' ~ tail ~ ', ' ~ clusters ~ ' - 1)' -%}
    {{ t }} * sqrt(
        greatest(0, {{ variance }}) + coalesce(pow({{ t }} / ({{ trials }} + pow({{ t }}, 2)), 2), 0)
    )
{%- endmacro %}
