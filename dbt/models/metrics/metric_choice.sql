{{ config(materialized='table') }}

with options as (
    select
        image_id,
        unnest(options) as topic
    from {{ source('parquet', 'questions') }}
),

own_topics as (
    select * from {{ ref('int_own_topics') }}
),

best_options as (
    select scores.*
    from {{ ref('int_rival_scores') }} as scores
    inner join options using (image_id, topic)
    qualify scores.score = max(scores.score) over (
        partition by scores.model, scores.prompt, scores.image_id
    )
),

choices as (
    select
        best_options.model,
        best_options.prompt,
        best_options.image_id,
        own_topics.topic,
        avg(cast(list_contains(own_topics.labels, best_options.topic) as int)) as value
    from best_options
    inner join own_topics using (image_id)
    group by all
    union all
    select
        model,
        prompt,
        image_id,
        topic,
        cast(is_correct as double) as value
    from {{ ref('int_given_labels') }}
    where is_among_options
)

select
    choices.* exclude (choices.image_id, choices.value),
    choices.image_id as unit_id,
    'choice' as metric,
    case when len(questions.options) > 1 then choices.value end as value
from choices
inner join {{ source('parquet', 'questions') }} as questions using (image_id)
