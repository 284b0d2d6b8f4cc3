with labelled as (
    select
        image_id,
        bool_and(is_subjective) as is_all_subjective
    from {{ ref('int_labels') }}
    group by all
)

select
    catalog.*,
    -- Family names repeat across countries. Failing a name, equal incomes mark one home.
    case
        when catalog.place is not null then 'catalog'
        when catalog.income is not null then 'country and income'
        else 'image'
    end as household_basis,
    catalog.country || '/'
    || coalesce(catalog.place, cast(catalog.income as varchar), catalog.image_id) as household,
    case
        when rejected.category is not null then rejected.category
        when labelled.image_id is null then 'unlabelled'
        when labelled.is_all_subjective then 'subjective'
    end as category,
    case
        when rejected.category is not null then rejected.reason
        when labelled.image_id is null then 'it has no topic'
        when labelled.is_all_subjective then 'it has only subjective topics'
    end as reason
from {{ ref('stg_catalog') }} as catalog
left join {{ source('parquet', 'rejected_rows') }} as rejected using (catalog_row)
left join labelled using (image_id)
