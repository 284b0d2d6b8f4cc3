with named as (
    select distinct
        images.cluster_id,
        unnest([catalog.person_1, catalog.person_2]) as person
    from {{ ref('int_images') }} as images
    inner join {{ ref('stg_catalog') }} as catalog using (catalog_row)
    where catalog.person_1 is not null
)

select
    cluster_id,
    cast(dense_rank() over (order by person) as integer) as person_id
from named
