{# COCO's recalls are multiples of the double 0.01, so its 0.35 is a little more than 7 / 20. #}
{% macro recalls_reached(recall) -%}
    (round({{ recall }} * 100) + cast(round({{ recall }} * 100) * 1e-2 <= {{ recall }} as integer))
{%- endmacro %}
