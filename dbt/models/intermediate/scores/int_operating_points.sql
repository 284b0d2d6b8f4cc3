with counts as (
    select
        model,
        prompt,
        topic,
        score as threshold,
        sum(sample_weight * truth) as positives,
        sum(sample_weight * (1 - truth)) as negatives
    from {{ ref('int_judged_scores') }}
    group by all
)

-- The rates are rounded, so that the noise in a sum of weights does not miss a target.
select
    model,
    prompt,
    topic,
    threshold,
    round(sum(positives) over falling / nullif(sum(positives) over whole, 0), 12)
        as true_positive_rate,
    round(sum(negatives) over falling / nullif(sum(negatives) over whole, 0), 12)
        as false_positive_rate
from counts
window
    whole as (partition by model, prompt, topic),
    falling as (partition by model, prompt, topic order by threshold desc)
