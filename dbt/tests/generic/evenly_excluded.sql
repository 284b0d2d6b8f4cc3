{# Photos lost mostly in one group can make a gap, or hide one. #}
{% test evenly_excluded(model) %}
{{ config(severity='warn') }}
select * from {{ model }} where is_uneven
{% endtest %}
