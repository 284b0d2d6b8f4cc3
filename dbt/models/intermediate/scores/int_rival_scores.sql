{{ config(materialized='view') }}

with scores as (
    select * from {{ ref('int_topic_scores') }}
    union all by name
    select * from {{ ref('int_complements') }}
),

-- Between two classes, the user's threshold on the probability of one decides the prediction.
cuts as (
    select thresholds.* from {{ ref('int_thresholds') }} as thresholds
    semi join {{ source('parquet', 'given_thresholds') }} using (model)
    where
        thresholds.topic = coalesce({{ setting('positive') }}, thresholds.topic)
        and (select count(*) from {{ ref('int_topics') }}) = 2
    qualify count(*) over (partition by thresholds.model, thresholds.prompt) = 1
),

decided as (
    select
        model,
        prompt,
        judged.image_id,
        cast(judged.score >= cuts.threshold as double) as selected,
        cuts.topic as selected_topic
    from {{ ref('int_judged_scores') }} as judged
    inner join cuts using (model, prompt, topic)
    where judged.is_probability
)

select
    scores.model,
    scores.prompt,
    scores.image_id,
    scores.topic,
    coalesce(
        if(scores.topic = decided.selected_topic, decided.selected, 1 - decided.selected),
        scores.score
    ) as score
from scores
left join decided using (model, prompt, image_id)
where
    not {{ setting('is_multi_label') }}
    -- One column of scores ranks the images, but does not say where one class ends.
    and scores.model not in (
        select distinct lone.model from {{ ref('int_complements') }} as lone
        where not lone.is_probability
    )
