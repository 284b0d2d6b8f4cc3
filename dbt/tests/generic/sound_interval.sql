{% test sound_interval(model, column_name, is_rate=false, lacks_interval='is_thin_evidence') %}
    {{ config(meta={'is_left_to_the_suite': false}) }}
    select *
    from {{ model }}
    where
        {{ column_name }} not between ci_low and ci_high
        or not isfinite(ci_high - ci_low)
        or ({{ lacks_interval }}) != (ci_low is null)
        {% if is_rate %}or ci_low < 0 or ci_high > 1 or ci_low = ci_high{% endif %}
{% endtest %}
