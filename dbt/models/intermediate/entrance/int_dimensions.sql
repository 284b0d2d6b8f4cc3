with declared as (
    select
        parts.dimension,
        parts.position,
        parts.is_built_in,
        parts.parts = 1 and bool_or(axes.bins is not null) as is_binned
    from {{ source('parquet', 'dimension_parts') }} as parts
    inner join {{ source('parquet', 'axes') }} as axes using (axis)
    group by parts.dimension, parts.position, parts.is_built_in, parts.parts
),

counts as (
    select
        dimension,
        count(*) filter (where images > 0 and not is_missing) as levels
    from {{ ref('int_levels') }}
    group by all
)

select
    declared.*,
    counts.levels,
    row_number() over (
        order by
            declared.dimension is distinct from {{ setting('ranking_dimension') }},
            counts.levels < 2,
            declared.position
    ) = 1 as is_lead
from declared
inner join counts using (dimension)
