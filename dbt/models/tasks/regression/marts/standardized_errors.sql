-- Direct standardization: a level's figure in each range of the truth, averaged by the share of
-- all the model's images that lies in the range.
with answered as (
    select
        model,
        image_id
    from {{ source('parquet', 'predicted_numbers') }}
    union all
    select
        replicates.model,
        predictions.image_id
    from {{ ref('replicates') }} as replicates
    inner join {{ source('parquet', 'predicted_numbers') }} as predictions
        on replicates.run = predictions.model
),

shares as (
    select
        answered.model,
        truths.topic,
        sum(truths.sample_weight) / sum(sum(truths.sample_weight)) over of_model as share,
        count(*) over of_model as ranges
    from answered
    inner join {{ ref('true_values') }} as truths using (image_id)
    group by answered.model, truths.topic
    window of_model as (partition by answered.model)
),

standardized as (
    select
        model,
        parts.prompt,
        parts.metric,
        parts.dimension,
        parts.level,
        case
            when count(*) = min(shares.ranges) then sum(shares.share * parts.estimate)
        end as standardized
    from {{ ref('topic_estimates') }} as parts
    inner join shares using (model, topic)
    where parts.metric in ('mae', 'bias')
    group by all
)

select
    model,
    prompt,
    metric,
    dimension,
    level,
    estimates.label,
    estimates.estimate,
    standardized.standardized,
    estimates.is_thin_evidence
from standardized
inner join {{ ref('estimates') }} as estimates using (model, prompt, metric, dimension, level)
order by model, prompt, metric, dimension, level
