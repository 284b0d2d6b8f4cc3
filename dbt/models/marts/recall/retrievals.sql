with scores as not materialized (
    select * from {{ ref('stg_scores') }}
),

labels as (
    select * from {{ ref('image_topics') }}
),

topics as (
    select
        topic,
        count(*) as places
    from labels
    group by all
),

-- Finding each topic's Nth score first leaves thousands of rows to sort instead of millions.
cut_offs as (
    select
        scores.model,
        scores.prompt,
        scores.topic,
        topics.places,
        list_min(max(scores.score, topics.places)) as lowest_score
    from scores
    inner join topics using (topic)
    group by all
),

ranked as (
    select
        scores.model,
        scores.prompt,
        scores.topic,
        row_number() over (
            partition by scores.model, scores.prompt, scores.topic
            order by scores.score desc, scores.image_id asc
        ) as rank,
        scores.image_id,
        scores.score
    from scores
    inner join cut_offs using (model, prompt, topic)
    where scores.score >= cut_offs.lowest_score
    qualify rank <= cut_offs.places
)

select
    ranked.*,
    labels.image_id is not null as is_relevant
from ranked
left join labels using (image_id, topic)
order by all
