with row_groups as (
    select
        row_groups.dimension,
        row_groups.level,
        catalog.category,
        catalog.is_fault,
        coalesce(catalog.category not in ('sample', 'weight'), true) as is_counted
    from {{ ref('int_row_groups') }} as row_groups
    inner join {{ ref('int_catalog_rows') }} as catalog using (catalog_row)
    where row_groups.dimension != 'overall' and row_groups.level != '(missing)'
),

counts as (
    select
        dimension,
        level,
        count(*) filter (where is_counted) as catalog_rows,
        count(*) filter (where category = 'exclude') as excluded_by_user,
        count(*) filter (where is_fault) + excluded_by_user as excluded
    from row_groups
    group by all
    -- A level whose weights are all zero is in no other table.
    having catalog_rows > 0 or count(*) = count(*) filter (where category = 'weight')
),

shares as (
    select
        *,
        excluded / nullif(catalog_rows, 0) as excluded_share,
        nullif(sum(catalog_rows) over dimension - catalog_rows, 0) as other_rows,
        (sum(excluded) over dimension - excluded) / other_rows as other_share,
        sum(excluded) over dimension / sum(catalog_rows) over dimension as overall_share
    from counts
    window dimension as (partition by dimension)
)

select
    shares.dimension,
    shares.level,
    levels.label,
    shares.catalog_rows,
    shares.excluded,
    shares.excluded_share,
    coalesce(
        shares.excluded >= 2
        and shares.excluded_share >= 2 * shares.other_share
        and shares.excluded_share - shares.other_share > 2 * sqrt(
            shares.overall_share * (1 - shares.overall_share)
            * (1 / shares.catalog_rows + 1 / shares.other_rows)
        ),
        false
    ) as is_uneven,
    shares.excluded_by_user
from shares
inner join {{ ref('int_levels') }} as levels using (dimension, level)
order by levels.level_id
