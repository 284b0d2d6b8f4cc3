with series as (
    select * from {{ ref('int_estimated_series') }}
    where is_by_label
),

-- The mean takes the labels that every model has, so that models can be compared on it.
counts as (
    select
        metric,
        topic,
        count(*) as entrants
    from series
    where topic is not null and lacking_id = 0
    group by all
),

shared as (
    select * from counts
    qualify entrants = max(entrants) over (partition by metric)
)

select
    whole.series_id as whole_id,
    labels.series_id,
    labels.topic,
    labels.is_rate,
    labels.direction,
    labels.is_recipe,
    labels.is_by_label,
    labels.counts_each_topic,
    lacking_id
from series as whole
inner join series as labels using (model, prompt, metric, lacking_id)
semi join shared on labels.metric = shared.metric and labels.topic = shared.topic
where whole.topic is null and labels.topic = coalesce(whole.positive, labels.topic)
