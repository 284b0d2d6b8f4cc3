select
    catalog_row,
    image_id,
    file,
    file_row,
    country,
    region,
    place,
    income
from {{ source('parquet', 'catalog') }}
