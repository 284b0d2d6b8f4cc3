{{ config(materialized='ephemeral') }}

select
    catalog_row,
    image_id,
    file,
    file_row,
    country,
    region,
    place,
    income,
    person_1,
    person_2,
    sample_weight
from {{ source('parquet', 'catalog') }}
