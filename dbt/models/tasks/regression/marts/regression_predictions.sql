select
    predictions.model,
    image_id,
    truths.truth,
    predictions.predicted,
    truths.topic
from {{ source('parquet', 'predicted_numbers') }} as predictions
inner join {{ ref('true_values') }} as truths using (image_id)
order by predictions.model, image_id
