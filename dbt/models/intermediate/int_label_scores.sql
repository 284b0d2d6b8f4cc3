with labels as (
    select * from {{ ref('int_labels') }}
),

scores as (
    select * from {{ ref('stg_scores') }}
    union all by name
    -- An imported score belongs to the image, so it stands for each of its labels.
    select
        imported.model,
        'default' as prompt,
        imported.image_id,
        labels.topic,
        imported.score
    from {{ source('parquet', 'imported_scores') }} as imported
    inner join labels using (image_id)
)

select
    scores.*,
    labels.is_subjective
from scores
inner join labels using (image_id, topic)
