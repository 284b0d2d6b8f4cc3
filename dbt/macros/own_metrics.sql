{# In a home's copy of the project, this describes the metrics among the models in HOME/models. #}
{% macro own_metrics() %}{{ return([]) }}{% endmacro %}
