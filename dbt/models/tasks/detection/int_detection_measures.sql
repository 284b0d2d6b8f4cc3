{{ config(materialized='ephemeral') }}

-- Small objects are harder to detect, so a gap is also given controlling for size.
select
    'size' as measure,
    catalog_row,
    cast(null as varchar) as topic,
    size as number
from {{ source('parquet', 'annotations') }}
