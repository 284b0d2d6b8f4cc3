{{ config(meta={'dagster': {'ref': {'name': 'recall_by_topic'}}}) }}

with places as (
    select
        model,
        prompt,
        topic,
        count(*) as filled
    from {{ ref('retrievals') }}
    group by all
)

select
    topics.*,
    places.filled
from {{ ref('recall_by_topic') }} as topics
left join places using (model, prompt, topic)
where places.filled is distinct from topics.relevant
