with given as (
    select
        model,
        image_id,
        predicted,
        cast(null as varchar) as answer,
        is_among_topics,
        is_among_classes
    from {{ source('parquet', 'imported_predictions') }}
    union all
    select
        model,
        image_id,
        predicted,
        answer,
        null as is_among_topics,
        null as is_among_classes
    from {{ source('parquet', 'answers') }}
    -- An answer to an open question has no options, and names no label.
    where
        answer is not null
        and image_id in (select asked.image_id from {{ source('parquet', 'questions') }} as asked)
),

topics as (
    select count(*) as topics from {{ ref('int_topics') }}
),

-- Where each question offers every topic, to choose is to classify.
offers as (
    -- An image's other labels are never among its options.
    select
        coalesce(
            bool_and(len(questions.options) + len(own_topics.labels) - 1 >= topics.topics), false
        ) as has_every_topic
    from {{ source('parquet', 'questions') }} as questions
    inner join {{ ref('int_own_topics') }} as own_topics using (image_id)
    cross join topics
)

select
    given.model,
    'default' as prompt,
    given.image_id,
    own_topics.topic,
    given.predicted,
    coalesce(list_contains(own_topics.labels, given.predicted), false) as is_correct,
    given.answer,
    if(given.answer is null, given.is_among_topics is not false, offers.has_every_topic)
        as is_among_all_topics,
    given.answer is not null or (is_among_all_topics and offers.has_every_topic)
        as is_among_options,
    given.is_among_classes is true as is_among_classes
from given
inner join {{ ref('int_own_topics') }} as own_topics using (image_id)
cross join offers
