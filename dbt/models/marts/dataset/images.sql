with evaluated as (
    select
        *,
        100 * pow(2, ceil(log2(greatest(income, 100) / 100))) as doubling
    from {{ ref('int_catalog_rows') }}
    where reason is null
)

select
    evaluated.image_id,
    evaluated.country,
    evaluated.region,
    evaluated.household,
    evaluated.income,
    quartiles.quartile,
    case when evaluated.income is not null then evaluated.doubling end as range_up_to
from evaluated
-- Cut points, not ntile, which would split a household between two quartiles.
left join {{ ref('quartiles') }} as quartiles
    on evaluated.income > quartiles.income_above and evaluated.income <= quartiles.income_up_to
order by evaluated.image_id
