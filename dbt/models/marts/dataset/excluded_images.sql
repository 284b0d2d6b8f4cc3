select
    catalog.image_id,
    catalog.reason,
    catalog.category,
    catalog.category in ('catalog', 'photo', 'model') as is_fault,
    catalog.file,
    catalog.file_row,
    catalog.country,
    catalog.income,
    quartiles.quartile
from {{ ref('int_catalog_rows') }} as catalog
left join {{ ref('quartiles') }} as quartiles
    on catalog.income > quartiles.income_above and catalog.income <= quartiles.income_up_to
where catalog.reason is not null
order by catalog.catalog_row
