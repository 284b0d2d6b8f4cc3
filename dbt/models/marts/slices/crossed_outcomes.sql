{{ config(contract={'enforced': false}) }}

-- Pairs grow with the square of the dimensions, so only the first twelve are crossed.
with crossed as (
    select dimensions.*
    from {{ ref('int_dimensions') }} as dimensions
    inner join {{ source('parquet', 'dimension_parts') }} as parts using (dimension)
    where parts.parts = 1 and dimensions.levels > 1
    qualify row_number() over (order by dimensions.is_lead desc, dimensions.position asc) <= 12
),

placed as (
    select
        unit_groups.unit_id,
        list(if(levels.is_missing, null, levels.level_id) order by crossed.position) as level_ids
    from {{ ref('int_unit_groups') }} as unit_groups
    inner join crossed using (dimension)
    inner join {{ ref('int_levels') }} as levels using (dimension, level)
    group by all
)

select
    outcomes.* exclude (unit_id),
    placed.level_ids
from {{ ref('searched_outcomes') }} as outcomes
inner join placed using (unit_id)
