with subjective as (
    select topic from {{ ref('subjective_topics') }}
    where {{ setting('drops_subjective_topics') }}
    union
    select unnest(extra_subjective_topics) as topic from {{ ref('stg_settings') }}
)

select
    labels.image_id,
    labels.topic,
    subjective.topic is not null as is_subjective
from {{ source('parquet', 'labels') }} as labels
left join subjective using (topic)
anti join {{ source('parquet', 'unnamed_topics') }} using (topic)
