select
    catalog.image_id,
    catalog.country,
    catalog.region,
    catalog.cluster as household,
    catalog.income,
    incomes.* exclude (catalog_row),
    catalog.cluster,
    catalog.person_1,
    catalog.person_2,
    catalog.sample_weight
from {{ ref('int_catalog_rows') }} as catalog
inner join {{ ref('int_row_incomes') }} as incomes using (catalog_row)
where catalog.reason is null
order by catalog.image_id
