{# Rounded, so that the order in which sums were added up cannot break a tie. #}
{% macro merit(direction, estimate) -%}
    round(case {{ direction }}
        when 'higher' then {{ estimate }}
        when 'lower' then -{{ estimate }}
        else -abs({{ estimate }})
    end, 12)
{%- endmacro %}

{% macro is_higher_better(direction, one, other) -%}
    if({{ direction }} = 'zero', {{ one }} + {{ other }} < 0, {{ direction }} = 'higher')
{%- endmacro %}
