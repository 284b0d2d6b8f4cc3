with objects as (
    select
        annotations.photo_id,
        count(*) as objects
    from {{ source('parquet', 'annotations') }} as annotations
    semi join {{ ref('int_images') }} using (catalog_row)
    group by all
),

photos as (
    select given.* from {{ source('parquet', 'annotated_photos') }} as given
    anti join {{ source('parquet', 'rejected_rows') }} using (catalog_row)
),

clusters as (
    select distinct
        cluster,
        images.cluster_id
    from {{ ref('int_images') }} as images
    semi join photos using (cluster)
)

select
    photos.*,
    coalesce(objects.objects, 0) as objects,
    -- A cluster with no object has no id yet. Like the others, it takes its first row's number.
    cast(coalesce(
        clusters.cluster_id, min(photos.catalog_row) over (partition by photos.cluster)
    ) as integer) as cluster_id
from photos
left join objects using (photo_id)
left join clusters using (cluster)
