with missing as (
    select * from {{ source('parquet', 'absent_results') }}
    union all by name
    select
        model,
        image_id,
        metric,
        'the value is blank' as reason
    from {{ source('parquet', 'imported_outcomes') }}
    where value is null and topic is null
)

select
    missing.model,
    image_id as unit_id,
    missing.metric,
    missing.reason
from missing
semi join {{ ref('int_images') }} using (image_id)
order by all
