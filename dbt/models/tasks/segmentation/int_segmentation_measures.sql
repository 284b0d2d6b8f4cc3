{{ config(materialized='ephemeral') }}

-- Small structures get lower scores, so a gap is also given controlling for size in each class.
select
    'size' as measure,
    catalog_row,
    topic,
    size as number
from {{ source('parquet', 'true_sizes') }}
