with parts as (
    select * from {{ source('parquet', 'dimension_parts') }}
),

row_axes as (
    select * from {{ ref('int_row_axes') }}
)

select
    catalog_row,
    'overall' as dimension,
    'all' as level
from (
    select catalog_row from {{ ref('int_catalog_rows') }}
    union all
    select catalog_row from ({{ union_of(var('task_units')) }})
)
union all
select
    row_axes.catalog_row,
    parts.dimension,
    coalesce(row_axes.level, '(missing)') as level
from row_axes
inner join parts using (axis)
where parts.parts = 1
union all
select
    row_axes.catalog_row,
    parts.dimension,
    case
        when count(row_axes.level) < count(*) then '(missing)'
        else string_agg(row_axes.level, ' / ' order by parts.part)
    end as level
from row_axes
inner join parts using (axis)
where parts.parts > 1
group by row_axes.catalog_row, parts.dimension
