with attributes as (
    select * from {{ ref('int_attributes') }}
),

bins as (
    select * from {{ ref('int_bins') }}
    where above < up_to
)

select
    catalog_row,
    axis,
    text as level
from attributes
where number is null
union all
-- Cut points, not ntile, which would part equal numbers.
select
    attributes.catalog_row,
    attributes.axis,
    bins.level
from attributes
asof left join bins
    -- Minus infinity is not above the first bin's lower end, but belongs to that bin.
    on attributes.axis = bins.axis and greatest(attributes.number, -1e308) > bins.above
where attributes.number is not null
