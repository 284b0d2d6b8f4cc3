{% test one_row_per(model, keys) %}
    select {{ keys | join(', ') }}, count(*) as copies
    from {{ model }}
    group by all
    having copies > 1
{% endtest %}
