{% test evenly_excluded(model) %}
{{ config(severity='warn', meta={'is_left_to_the_suite': false}) }}
select * from {{ model }} where is_uneven
{% endtest %}
