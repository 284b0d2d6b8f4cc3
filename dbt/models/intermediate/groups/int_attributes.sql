{{ config(materialized='ephemeral') }}

select
    attributes.catalog_row,
    attributes.axis,
    attributes.text,
    coalesce(attributes.number, quality.number) as number
from {{ source('parquet', 'attributes') }} as attributes
inner join {{ source('parquet', 'axes') }} using (axis)
left join {{ source('parquet', 'measured_quality') }} as quality using (catalog_row, measure)
