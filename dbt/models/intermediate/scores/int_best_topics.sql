with best as (
    select
        model,
        prompt,
        image_id,
        arg_max(topic, score) as topic,
        max(score, 2) as scores
    from {{ ref('int_rival_scores') }}
    group by all
)

select
    model,
    prompt,
    image_id,
    case when len(scores) = 1 or scores[1] > scores[2] then topic end as predicted,
    scores[1] as best_score
from best
