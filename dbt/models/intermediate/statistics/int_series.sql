with series as (
    select
        model,
        prompt,
        metric,
        topic
    from {{ ref('observations') }}
    group by grouping sets ((model, prompt, metric), (model, prompt, metric, topic))
    having grouping(topic) = 1 or topic is not null
)

select
    cast(row_number() over (
        order by series.topic nulls first, series.model, series.prompt, series.metric
    ) as integer) as series_id,
    series.*,
    metrics.is_rate,
    case metrics.direction when 'higher' then 1 when 'lower' then -1 end as sign,
    metrics.aggregation,
    metrics.is_comparable
from series
inner join {{ ref('int_metrics') }} as metrics using (metric)
