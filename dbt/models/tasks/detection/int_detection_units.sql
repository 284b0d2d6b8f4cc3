{{ config(materialized='ephemeral') }}

-- The catalog's rows are objects, but AP and false detections are measured on whole photos.
select
    unit_id,
    catalog_row,
    cluster_id,
    dimensions,
    sample_weight
from {{ ref('int_photos') }}
