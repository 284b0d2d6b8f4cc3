select
    catalog_row,
    image_id,
    cluster,
    cast(min(catalog_row) over (partition by cluster) as integer) as cluster_id,
    sample_weight
from {{ ref('int_catalog_rows') }}
where reason is null
