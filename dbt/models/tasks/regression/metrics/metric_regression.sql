with errors as (
    select
        predictions.model,
        image_id,
        truths.topic,
        predictions.predicted - truths.truth as error
    from {{ source('parquet', 'predicted_numbers') }} as predictions
    inner join {{ ref('true_values') }} as truths using (image_id)
)

-- The value of `rmse` is the absolute error too, which its aggregation squares.
select
    model,
    'default' as prompt,
    unnest(['mae', 'bias', 'rmse']) as metric,
    image_id as unit_id,
    topic,
    unnest([abs(error), error, abs(error)]) as value
from errors
