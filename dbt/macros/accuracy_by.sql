{# Zero-shot top-1 and top-5 accuracy in each group. #}
{% macro accuracy_by(keys) -%}
    {%- set group_keys = ['model', 'prompt', 'top_k'] + keys -%}
    with attempts as (
        select *, label_rank <= top_k as is_correct
        from {{ ref('label_ranks') }}
        cross join (values (1), (5)) as depths (top_k)
    )

    select
        {{ group_keys | join(', ') }},
        observations as images,
        total as correct,
        estimate as accuracy,
        households,
        ci_low,
        ci_high,
        is_thin_evidence
    from ({{ clustered_mean('attempts', group_keys, 'is_correct', is_rate=true) }})
    order by all
{%- endmacro %}
