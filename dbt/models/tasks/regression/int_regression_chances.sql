{{ config(materialized='ephemeral') }}

-- A blind guess predicts the median for every image.
with deviations as (
    select
        predictions.model,
        truths.sample_weight,
        abs(truths.truth - median(truths.truth) over (partition by predictions.model)) as error
    from {{ source('parquet', 'predicted_numbers') }} as predictions
    inner join {{ ref('true_values') }} as truths using (image_id)
)

select
    model,
    'default' as prompt,
    'mae' as metric,
    weighted_avg(error, sample_weight) as chance
from deviations
group by model
having chance > 0
