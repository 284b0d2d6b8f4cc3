{{ config(materialized='view') }}

select
    image_id as unit_id,
    cluster_id,
    sample_weight
from {{ ref('int_images') }}
union all
select
    unit_id,
    cluster_id,
    sample_weight
from ({{ union_of(var('task_units')) }})
