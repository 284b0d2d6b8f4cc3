{% macro values_of(models) -%}
    select
        model,
        prompt,
        metric,
        unit_id,
        cast(topic as varchar) as topic,
        cast(truth as double) as truth,
        cast(score as double) as score,
        cast(value as double) as value,
        coalesce(cast(weight as double), 1) as weight
    from (
        {% for name in models -%}
            select * from {{ ref(name) }}
            union all by name
        {% endfor -%}
        -- The columns that a metric may leave out.
        select null as topic, null as truth, null as score, null as value, null as weight
        where false
    )
{%- endmacro %}

{% macro as_outcomes(observations, metrics) -%}
    with known as not materialized (
        select
            observed.*,
            coalesce(metrics.unit = 'pair', false) as counts_each_topic
        from {{ observations }} as observed
        left join {{ metrics }} as metrics using (metric)
    )

    select * exclude (counts_each_topic) from known
    where counts_each_topic
    union all by name
    select
        model,
        prompt,
        metric,
        unit_id,
        case when count(*) = 1 then min(topic) end as topic,
        avg(truth) as truth,
        avg(score) as score,
        avg(value) as value,
        avg(weight) as weight
    from known
    where not counts_each_topic
    group by model, prompt, metric, unit_id
{%- endmacro %}
