{{ config(materialized='view') }}

with positive as (
    select positive as topic from {{ ref('stg_settings') }}
    where positive is not null
),

thresholds as (
    select * from {{ ref('int_thresholds') }}
),

best as (
    select
        best.*,
        positive.topic
    from {{ ref('int_best_topics') }} as best
    cross join positive
    anti join thresholds using (model, prompt, topic)
),

-- A model without a threshold selects `positive` where that is its prediction.
predicted as (
    select
        model,
        prompt,
        image_id,
        topic,
        cast(predicted = topic as double) as selected
    from best
    where predicted is not null
    union all
    -- Topics that tie for the best score share the prediction.
    select
        best.model,
        best.prompt,
        best.image_id,
        best.topic,
        avg(cast(scores.topic = best.topic as int)) as selected
    from {{ ref('int_rival_scores') }} as scores
    inner join best using (model, prompt, image_id)
    where best.predicted is null and scores.score = best.best_score
    group by all
    union all
    select
        given.model,
        given.prompt,
        given.image_id,
        positive.topic,
        cast(given.predicted = positive.topic as double) as selected
    from {{ ref('int_given_labels') }} as given
    cross join positive
    anti join thresholds using (model, prompt)
    where given.is_among_all_topics
)

-- No answer is an error either way, or a model that refuses a group would look best for it.
select
    predicted.* exclude (predicted.selected),
    cast(list_contains(own_topics.labels, predicted.topic) as double) as truth,
    coalesce(predicted.selected, 1 - truth) as selected,
    predicted.selected is not null as is_answered
from predicted
inner join {{ ref('int_own_topics') }} as own_topics using (image_id)
union all by name
select
    model,
    prompt,
    scores.image_id,
    topic,
    scores.truth,
    cast(scores.score >= thresholds.threshold as double) as selected,
    true as is_answered
from {{ ref('int_judged_scores') }} as scores
inner join thresholds using (model, prompt, topic)
