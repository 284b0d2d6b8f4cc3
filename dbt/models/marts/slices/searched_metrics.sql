{{ config(contract={'enforced': false}) }}

-- Only a mean can be weighted to another mix of labels, so a model's first mean is searched.
with firsts as (
    select * from {{ ref('model_metrics') }}
    where
        is_mean_of_outcomes
        and not is_replicate
        and direction != 'zero'
        -- The photos of a COCO file have no label, and no level in the objects' dimensions.
        and unit != 'photo'
        -- Another model's missing results add this metric, and must not change what is searched.
        and (metric != 'no_answer' or metric = {{ setting('ranking_metric') }})
    qualify position = min(position) over (partition by model, prompt)
)

select
    cast(row_number() over (order by model, prompt) as integer) as series_id,
    model,
    prompt,
    metric,
    is_rate,
    is_judged,
    tolerance,
    if(direction = 'higher', 1, -1) as sign,
    counts_each_topic
from firsts
