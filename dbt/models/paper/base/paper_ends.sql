{{ config(materialized='ephemeral') }}

select
    levels.level_id,
    levels.level
from {{ ref('int_levels') }} as levels
inner join {{ ref('dimensions') }} as dimensions using (dimension)
where dimensions.is_built_in and levels.dimension = 'quartile' and levels.level in ('poor', 'rich')
