with best_labels as (
    select
        rivals.model,
        rivals.prompt,
        image_id,
        list(rivals.score) as scores,
        max(rivals.score) as best_score
    from {{ ref('int_rival_scores') }} as rivals
    semi join {{ ref('image_topics') }} using (image_id, topic)
    group by all
),

best as (
    select
        * exclude (scores),
        len(list_filter(scores, lambda score: score = best_score)) as tied_labels
    from best_labels
)

-- Counting the topics at or above the best label gives its rank without a sort.
select
    best.model,
    best.prompt,
    best.image_id,
    1 + count(*) filter (where scores.score > best.best_score) as label_rank,
    count(*) filter (where scores.score = best.best_score) as tied_topics,
    best.tied_labels
from {{ ref('int_rival_scores') }} as scores
inner join best using (model, prompt, image_id)
where scores.score >= best.best_score
group by best.model, best.prompt, best.image_id, best.tied_labels
