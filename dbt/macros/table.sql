{% materialization table, adapter='duckdb', supported_languages=['sql'] %}
    {{ return(replace_at_once('table')) }}
{% endmaterialization %}

{% materialization view, adapter='duckdb' %}
    {%- set is_own = model.fqn[1] == 'own' -%}
    {{ return(dbt.materialization_view_duckdb() if is_own else replace_at_once('view')) }}
{% endmaterialization %}

{% macro replace_at_once(type) %}
    {%- set relation = this.incorporate(type=type) -%}
    {%- set has_contract = config.get('contract').enforced -%}
    {%- if has_contract %}{{ get_assert_columns_equivalent(sql) }}{% endif -%}
    {% call statement('main', auto_begin=false) -%}
        create or replace {{ type }} {{ relation }} as
        {{ get_select_subquery(sql) if has_contract else sql }}
    {%- endcall %}
    {{ return({'relations': [relation]}) }}
{% endmacro %}
