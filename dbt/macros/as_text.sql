{% macro as_text(value) -%}
    {%- if value -%}'{{ value | replace("'", "''") }}'{%- else -%}cast(null as varchar){%- endif -%}
{%- endmacro %}
