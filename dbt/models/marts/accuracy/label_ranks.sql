with best_labels as (
    select
        model,
        prompt,
        image_id,
        topic,
        score
    from {{ ref('alignment_scores') }}
    qualify row_number() over (
        partition by model, prompt, image_id order by score desc, topic asc
    ) = 1
),

-- Counting the topics at or above the best label gives its rank without a sort.
ranks as (
    select
        best_labels.model,
        best_labels.prompt,
        best_labels.image_id,
        count(*) as label_rank
    from {{ ref('stg_scores') }} as scores
    inner join best_labels using (model, prompt, image_id)
    where
        scores.score >= best_labels.score
        and (scores.score > best_labels.score or scores.topic <= best_labels.topic)
        and scores.topic in (select labels.topic from {{ ref('image_topics') }} as labels)
    group by all
)

select
    ranks.*,
    images.country,
    images.region,
    images.household,
    images.quartile
from ranks
inner join {{ ref('images') }} as images using (image_id)
order by all
