{# `sign` is 1 where a higher figure is better, and else -1. The row has a column `tolerance`. #}
{% macro contrast_verdict(sign) -%}
    case
        when {{ sign }} * ci_low < 0 and {{ sign }} * ci_high < 0 then 'worse'
        when {{ sign }} * ci_low > 0 and {{ sign }} * ci_high > 0 then 'better'
        when greatest(ci_high, -ci_low) <= tolerance then 'alike'
        else 'cannot tell'
    end
{%- endmacro %}

{# For a row of `with_arcsine_interval`. #}
{% macro p_value() -%}
    t_tail(t * coalesce(
        abs(one_angle - other_angle) / margin, 2 * abs(difference) / nullif(ci_high - ci_low, 0)
    ), degrees)
{%- endmacro %}

{% macro false_alarms(search) -%}
    {{ {'groups': 0.045, 'slices': 0.0025, 'intersections': 0.0025}[search] }}
{%- endmacro %}

{% macro borrowed_degrees(cell) -%}
    least({{ cell }}.pooled_degrees, 8 * {{ cell }}.degrees)
{%- endmacro %}
