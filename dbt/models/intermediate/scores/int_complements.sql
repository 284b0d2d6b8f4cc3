with topics as (
    select * from {{ ref('int_topics') }}
    qualify count(*) over () = 2 and not {{ setting('is_multi_label') }}
),

given as not materialized (
    select probabilities.* from {{ source('parquet', 'probabilities') }} as probabilities
    semi join topics using (topic)
),

one_column as (
    select model from given
    group by all
    having min(topic) = max(topic)
)

select
    given.model,
    'default' as prompt,
    given.image_id,
    topics.topic,
    if(given.is_probability, 1 - given.score, -given.score) as score,
    given.is_probability
from given
semi join one_column using (model)
inner join topics on given.topic != topics.topic
