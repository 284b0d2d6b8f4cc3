with counts as (
    select
        model,
        prompt,
        topic,
        score as threshold,
        sum(truth) as positives,
        sum(1 - truth) as negatives
    from {{ ref('int_judged_scores') }}
    group by all
)

select
    model,
    prompt,
    topic,
    threshold,
    sum(positives) over falling / nullif(sum(positives) over whole, 0) as true_positive_rate,
    sum(negatives) over falling / nullif(sum(negatives) over whole, 0) as false_positive_rate
from counts
window
    whole as (partition by model, prompt, topic),
    falling as (partition by model, prompt, topic order by threshold desc)
