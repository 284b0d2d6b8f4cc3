{% materialization table, adapter='duckdb', supported_languages=['sql'] %}
    {%- set relation = this.incorporate(type='table') -%}
    {%- set has_contract = config.get('contract').enforced -%}
    {%- if has_contract %}{{ get_assert_columns_equivalent(sql) }}{% endif -%}
    {% call statement('main', auto_begin=false) -%}
        create or replace table {{ relation }} as
        {{ get_select_subquery(sql) if has_contract else sql }}
    {%- endcall %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}
