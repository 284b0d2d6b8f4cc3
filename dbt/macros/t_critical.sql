{#
    The 97.5% point of Student's t, which DuckDB lacks. Exact for one and two degrees of freedom;
    beyond, the Cornish-Fisher series, which is off by 0.004 at three and by less after.
#}
{% macro t_critical(degrees) -%}
    case {{ degrees }}
        when 0 then null
        when 1 then 12.706205
        when 2 then 4.302653
        else
            1.959964 + 2.372271 / ({{ degrees }}) + 2.822499 / pow({{ degrees }}, 2)
            + 2.555850 / pow({{ degrees }}, 3) + 1.589534 / pow({{ degrees }}, 4)
    end
{%- endmacro %}
