{{ config(materialized='view') }}

select
    unit_groups.unit_id,
    levels.level_id
from {{ ref('int_unit_groups') }} as unit_groups
inner join {{ ref('int_levels') }} as levels using (dimension, level)
