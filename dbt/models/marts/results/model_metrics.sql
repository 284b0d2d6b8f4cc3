with counts as (
    select
        model,
        prompt,
        metric,
        count(*) as observations
    from {{ ref('int_outcomes') }}
    group by all
),

own_values as (
    select
        model,
        prompt,
        metric,
        count(distinct unit_id) as images,
        count(distinct unit_id) filter (where topic is not null) as images_by_topic
    from {{ ref('observations') }}
    group by all
),

described as (
    select
        counts.*,
        own_values.images,
        own_values.images_by_topic,
        metrics.* exclude (metric, metrics.position),
        metrics.position as preference,
        count(*) over (partition by counts.metric) as entrants
    from counts
    inner join own_values using (model, prompt, metric)
    inner join {{ ref('int_metrics') }} as metrics using (metric)
),

-- The user's choice ranks the models. Failing one, a metric that leaves the fewest models out.
ordered as (
    select
        * exclude (preference, entrants),
        dense_rank() over (
            order by
                metric is distinct from {{ setting('ranking_metric') }} asc,
                is_comparable desc,
                needs_asking asc,
                entrants desc,
                preference asc
        ) as position
    from described
)

select
    *,
    position = min(position) over (partition by model, prompt) as is_lead
from ordered
order by model, prompt, position
