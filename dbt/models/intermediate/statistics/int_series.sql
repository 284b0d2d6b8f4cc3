with kinds as (
    select distinct
        model,
        prompt,
        metric,
        topic
    from {{ ref('observations') }}
),

observed as (
    select
        model,
        prompt,
        metric,
        topic,
        count(distinct topic) as topics
    from kinds
    group by grouping sets ((model, prompt, metric), (model, prompt, metric, topic))
    having grouping(topic) = 1 or topic is not null
),

replicates as (
    select
        *,
        count(*) over (partition by model) as runs
    from {{ ref('replicates') }}
),

series as (
    select
        *,
        false as is_recipe
    from observed
    union all by name
    select
        replicates.model,
        observed.prompt,
        observed.metric,
        observed.topic,
        max(observed.topics) as topics,
        true as is_recipe
    from replicates
    inner join observed on replicates.run = observed.model
    group by all
    having count(*) = min(replicates.runs)
)

select
    cast(row_number() over (
        order by series.topic nulls first, series.model, series.prompt, series.metric
    ) as integer) as series_id,
    series.* exclude (series.topics),
    series.model in (select replicates.run from replicates) as is_replicate,
    metrics.is_rate,
    metrics.direction,
    metrics.aggregation,
    metrics.is_comparable,
    coalesce(metrics.unit = 'label', false) as is_by_label,
    coalesce(metrics.counts_each_topic, false) as counts_each_topic,
    metrics.positive
from series
inner join {{ ref('int_metrics') }} as metrics using (metric)
-- Where classes exclude each other, the signed errors of their scores always cancel.
where (
    metrics.direction = 'zero'
    and metrics.unit = 'label'
    and metrics.counts_each_topic is not true
    and series.topics > 1
    and metrics.positive is null
    and not {{ setting('is_multi_label') }}
) is not true
