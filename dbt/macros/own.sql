{# In a home's copy of the project, this lists the models in HOME/models. #}
{% macro own_models() %}{{ return([]) }}{% endmacro %}
