with settings as (
    select * from {{ ref('stg_settings') }}
),

-- Each topic takes a row for every image, which many exclusive classes are seldom worth.
topics as (
    select topics.topic
    from {{ ref('int_topics') }} as topics
    cross join settings
    qualify
        count(*) over () <= {{ most_judged_classes() }}
        or settings.is_multi_label
        or topics.topic = settings.positive
        or settings.ranking_metric in (
            select metrics.metric from {{ ref('metrics') }} as metrics
            where metrics.unit = 'label'
        )
),

scores as (
    select * from {{ ref('int_topic_scores') }}
    union all by name
    select * from {{ ref('int_option_scores') }}
    union all by name
    select * from {{ ref('int_complements') }}
    where topic = {{ setting('positive') }}
)

select
    scores.*,
    cast(labelled.image_id is not null as double) as truth,
    images.sample_weight
from scores
semi join topics using (topic)
inner join {{ ref('int_images') }} as images using (image_id)
anti join {{ source('parquet', 'unknown_labels') }} using (image_id, topic)
left join {{ ref('image_topics') }} as labelled using (image_id, topic)
