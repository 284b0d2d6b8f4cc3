{% macro paired_margin(variance, clusters, trials, tail=0.025) -%}
    {%- set t = 't_critical(' ~ tail ~ ', ' ~ clusters ~ ' - 1)' -%}
    {{ t }} * sqrt(
        greatest(0, {{ variance }}) + coalesce(pow({{ t }} / ({{ trials }} + pow({{ t }}, 2)), 2), 0)
    )
{%- endmacro %}

{% macro loss_margin(variance, clusters, trials, typical_size, tail) -%}
    {%- set squared = 'pow(t_critical(' ~ tail ~ ', ' ~ clusters ~ ' - 1), 2)' -%}
    {%- set worth = trials ~ ' / (1 + 0.05 * greatest(0, ' ~ typical_size ~ ' - 1))' -%}
    {%- set shift = 'coalesce(0.5 / (1 + ' ~ worth ~ ' / ' ~ squared ~ '), 0)' -%}
    {{ shift }} + sqrt({{ squared }} * greatest(0, {{ variance }}) + pow({{ shift }}, 2))
{%- endmacro %}
