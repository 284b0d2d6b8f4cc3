{% test evenly_excluded(model) %}
{{ config(severity='warn') }}
select * from {{ model }} where is_uneven
{% endtest %}
