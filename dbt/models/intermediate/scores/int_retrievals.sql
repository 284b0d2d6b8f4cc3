with scores as not materialized (
    select * from {{ ref('stg_scores') }}
),

-- A topic has a place for each of its images that the model scored.
topics as (
    select
        model,
        prompt,
        topic,
        count(*) as places
    from {{ ref('int_label_scores') }}
    where not is_subjective and not {{ setting('is_multi_label') }}
    group by all
),

-- Finding each topic's Nth score first leaves thousands of rows to sort instead of millions.
cut_offs as (
    select
        scores.model,
        scores.prompt,
        scores.topic,
        topics.places,
        list_min(max(scores.score, topics.places)) as lowest_score,
        count(*) as candidates
    from scores
    inner join topics using (model, prompt, topic)
    group by all
),

ranked as (
    select
        scores.*,
        cut_offs.places,
        cut_offs.candidates,
        rank() over falling as rank,
        count(*) over falling - rank() over falling + 1 as tied
    from scores
    inner join cut_offs using (model, prompt, topic)
    where scores.score >= cut_offs.lowest_score
    window falling as (
        partition by scores.model, scores.prompt, scores.topic order by scores.score desc
    )
)

-- Images that tie for the last places share them: ids and row order often follow the groups.
select
    model,
    prompt,
    topic,
    rank,
    image_id,
    score,
    least(1, (places - rank + 1) / tied) as share,
    candidates > places as is_contested
from ranked
