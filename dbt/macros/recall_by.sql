{# Retrieved over relevant pairs in each group. The ranking behind it spans the whole dataset. #}
{% macro recall_by(keys) -%}
    {%- set group_keys = ['model', 'prompt'] + keys -%}
    select
        {{ group_keys | join(', ') }},
        observations as relevant,
        total as retrieved,
        observations - total as forgotten,
        estimate as recall,
        households,
        ci_low,
        ci_high,
        is_thin_evidence
    from ({{ clustered_mean(ref('pair_outcomes'), group_keys, 'is_retrieved', is_rate=true) }})
    order by all
{%- endmacro %}
