with counts as (
    select
        model,
        prompt,
        metric,
        observations,
        model in (select replicates.run from {{ ref('replicates') }} as replicates) as is_replicate
    from {{ ref('int_estimates') }}
    where topic is null and dimension = 'overall'
),

own_values as (
    select
        observations.model,
        observations.prompt,
        metric,
        count(distinct observations.unit_id) as images,
        count(distinct observations.unit_id) filter (where observations.topic is not null)
            as images_by_topic,
        count(*) = images * count(distinct observations.topic) as is_complete
    from {{ ref('observations') }} as observations
    inner join {{ ref('int_metrics') }} as metrics using (metric)
    where
        metrics.unit != 'label'
        or observations.topic = coalesce(metrics.positive, observations.topic)
    group by observations.model, observations.prompt, metric
),

with_recipes as (
    select * from own_values
    union all by name
    select
        replicates.model,
        own_values.prompt,
        own_values.metric,
        max(own_values.images) as images,
        max(own_values.images_by_topic) as images_by_topic,
        bool_and(own_values.is_complete) as is_complete
    from {{ ref('replicates') }} as replicates
    inner join own_values on replicates.run = own_values.model
    group by all
)

select
    counts.*,
    with_recipes.images,
    with_recipes.images_by_topic,
    metrics.* exclude (metric, metrics.position, metrics.is_always_judged),
    metrics.aggregation = 'mean'
    and (metrics.unit != 'label' or metrics.counts_each_topic or with_recipes.is_complete)
        as is_mean_of_outcomes,
    roles.* exclude (model, prompt, metric, roles.standard_deviation)
from counts
inner join with_recipes using (model, prompt, metric)
inner join {{ ref('int_metrics') }} as metrics using (metric)
inner join {{ ref('int_metric_roles') }} as roles using (model, prompt, metric)
order by model, prompt, roles.position
