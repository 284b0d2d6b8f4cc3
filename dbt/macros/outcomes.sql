{% macro union_of(models) -%}
    {% for name in models -%}
        select * from {{ ref(name) }}
        {% if not loop.last %}union all by name{% endif %}
    {% endfor %}
{%- endmacro %}

{% macro values_of(users_models) -%}
    with users as not materialized (
        {{ union_of(users_models) }}
    ),

    built_in as not materialized (
        {{ union_of(var('metric_models') | reject('in', ['metric_imported', 'metric_own'])) }}
    )

    select * from users
    union all by name
    select built_in.* from built_in
    cross join {{ ref('stg_settings') }} as settings
    where
        built_in.metric not in (select users.metric from users)
        and (len(settings.task_metrics) = 0 or list_contains(settings.task_metrics, built_in.metric))
    union all by name
    -- The columns that a metric may leave out, and their types.
    select
        cast(null as varchar) as topic,
        cast(null as double) as truth,
        cast(null as double) as score,
        cast(null as double) as value,
        cast(null as double) as weight,
        cast(null as double) as sample_weight,
        cast(null as struct(place bigint, is_hit boolean[])[]) as detections
    where false
{%- endmacro %}

{% macro as_outcomes(observations, metrics) -%}
    with known as not materialized (
        select
            observed.* replace (coalesce(observed.sample_weight, 1) as sample_weight),
            coalesce(metrics.counts_each_topic, false) as counts_each_topic
        from {{ observations }} as observed
        left join {{ metrics }} as metrics using (metric)
        where
            metrics.unit is distinct from 'label'
            or (observed.value is not null and observed.topic = coalesce(metrics.positive, observed.topic))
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
        sum(sample_weight * value) / sum(sample_weight) as value,
        avg(weight) as weight,
        sum(sample_weight) / count(*) as sample_weight
    from known
    where not counts_each_topic
    group by model, prompt, metric, unit_id
{%- endmacro %}

{% macro described_metrics(observations) -%}
    with by_label as (
        select metric from {{ observations }}
        group by all
        having bool_and(truth is not null and topic is not null)
    )

    select
        metrics.* replace (if(by_label.metric is null, metrics.unit, 'label') as unit),
        case
            when metrics.is_at_threshold or (by_label.metric is not null and not settings.is_multi_label)
                then settings.positive
        end as positive,
        metrics.unit = 'pair' or (
            metrics.unit = 'label' and by_label.metric is null and metrics.aggregation = 'mean'
        ) as counts_each_topic
    from {{ ref('metrics') }} as metrics
    left join by_label using (metric)
    cross join {{ ref('stg_settings') }} as settings
{%- endmacro %}
