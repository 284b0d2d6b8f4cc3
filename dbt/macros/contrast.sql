{# `sign` is 1 where a higher figure is better, and else -1. #}
{% macro contrast_verdict(sign) -%}
    case
        when {{ sign }} * ci_low < 0 and {{ sign }} * ci_high < 0 then 'worse'
        when {{ sign }} * ci_low > 0 and {{ sign }} * ci_high > 0 then 'better'
        when greatest(ci_high, -ci_low) <= {{ setting('tolerance') }} then 'alike'
        else 'cannot tell'
    end
{%- endmacro %}

{% macro borrowed_degrees(cell) -%}
    least({{ cell }}.pooled_degrees, 8 * {{ cell }}.degrees)
{%- endmacro %}
