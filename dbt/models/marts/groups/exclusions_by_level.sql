with counts as (
    select
        row_groups.dimension,
        row_groups.level,
        count(*) as catalog_rows,
        count(*) filter (where catalog.category = 'exclude') as excluded_by_user,
        count(*) filter (where catalog.is_fault) + excluded_by_user as excluded
    from {{ ref('int_row_groups') }} as row_groups
    inner join {{ ref('int_catalog_rows') }} as catalog using (catalog_row)
    where
        coalesce(catalog.category not in ('sample', 'weight'), true)
        and row_groups.dimension != 'overall'
        and row_groups.level != '(missing)'
    group by all
),

shares as (
    select
        *,
        excluded / catalog_rows as excluded_share,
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
