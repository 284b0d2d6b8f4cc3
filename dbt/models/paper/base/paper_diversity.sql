with judged as (
    select
        analogies.*,
        names.similarity <= {{ setting('topic_similarity_threshold') }} as is_dissimilar
    from {{ ref('visual_analogies') }} as analogies
    inner join {{ ref('topic_similarity') }} as names
        on analogies.topic = names.topic and analogies.neighbor_topic = names.other_topic
    where analogies.quartile is not null
),

-- A cell pools its country's households, so the country is the cluster. Each analogy counts for its
-- topic, and for all topics together.
observed as (  -- noqa: ST03
    select
        struct_pack(model, prompt, topic := unnest([topic, null])) as series_id,
        quartile as level_id,
        country as cluster_id,
        cast(is_dissimilar as double) as value,
        cast(1 as double) as weight,
        cast(1 as double) as sample_weight
    from judged
)

select
    series_id.*,
    level_id as quartile,
    observations as neighbors,
    cast(round(estimate * observations) as bigint) as dissimilar,
    estimate as dissimilar_share,
    clusters as countries,
    ci_low,
    ci_high,
    is_thin_evidence
from ({{ means('observed', is_rate=true) }})
