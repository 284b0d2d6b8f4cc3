with own_topics as (
    select
        image_id,
        topics.labels,
        images.sample_weight
    from {{ ref('int_own_topics') }} as topics
    inner join {{ ref('int_images') }} as images using (image_id)
),

overall as (
    select * from {{ ref('estimates') }}
    where dimension = 'overall'
),

-- What a blind guess gets in these metrics does not depend on the model.
for_any_model as (
    select
        'top1' as metric,
        weighted_avg(len(labels), sample_weight) / (select count(*) from {{ ref('int_topics') }})
            as chance
    from own_topics
    union all
    select
        'choice' as metric,
        weighted_avg(1 / len(questions.options), own_topics.sample_weight) as chance
    from {{ source('parquet', 'questions') }} as questions
    inner join own_topics using (image_id)
    union all
    select
        'auroc' as metric,
        0.5 as chance
),

chances as (
    select
        overall.model,
        overall.prompt,
        metric,
        for_any_model.chance
    from overall
    inner join for_any_model using (metric)
    where round(for_any_model.chance, 12) < 1
    union all by name
    ({{ union_of(var('task_chances')) }})
),

-- Each rate is turned so that higher is better. Thin evidence has no interval.
gains as (
    select
        chances.*,
        overall.estimate,
        overall.ci_low,
        overall.ci_high,
        if(model_metrics.direction = 'higher', 1, -1) as turn,
        turn * (overall.estimate - chances.chance) as gain,
        turn * (if(turn = 1, overall.ci_low, overall.ci_high) - chances.chance) as least_gain,
        turn * (if(turn = 1, overall.ci_high, overall.ci_low) - chances.chance) as most_gain,
        if(turn = 1, 1 - chances.chance, chances.chance) as perfect_gain
    from chances
    inner join overall using (model, prompt, metric)
    inner join {{ ref('model_metrics') }} as model_metrics using (model, prompt, metric)
    where overall.estimate is not null
    qualify row_number() over (partition by model, prompt order by model_metrics.position) = 1
)

select
    model,
    prompt,
    metric,
    estimate,
    ci_low,
    ci_high,
    chance,
    case
        when least_gain > 0 then 'better'
        when most_gain < 0 then 'worse'
        when gain <= perfect_gain / 10 then 'no better'
        when gain < perfect_gain / 2 then 'may be no better'
        else 'cannot tell'
    end as verdict
from gains
order by model, prompt
