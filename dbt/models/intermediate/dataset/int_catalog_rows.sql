with labelled as (
    select
        image_id,
        bool_and(is_subjective) as is_all_subjective
    from {{ ref('int_labels') }}
    group by all
),

unnamed as (
    select
        labels.image_id,
        array_to_string(list_sort(list(distinct topics.model)), ', ') as models
    from {{ source('parquet', 'labels') }} as labels
    inner join {{ source('parquet', 'unnamed_topics') }} as topics using (topic)
    group by all
)

select
    catalog.*,
    case
        when catalog.place is not null then 'catalog'
        -- Only in a catalog of households can an income stand for one.
        when settings.do_clusters_span_countries then 'image'
        when catalog.country is not null and catalog.income is not null then 'country and income'
        else 'image'
    end as cluster_basis,
    case
        when catalog.place is not null and settings.do_clusters_span_countries then catalog.place
        -- Family names repeat across countries. Failing a name, equal incomes mark one home.
        when cluster_basis = 'catalog' then concat_ws('/', catalog.country, catalog.place)
        when cluster_basis = 'image' and copies.first_id is not null
            then '(copies)/' || copies.first_id
        when cluster_basis = 'image'
            then coalesce(catalog.country, 'image') || '/' || catalog.image_id
        else catalog.country || '/' || catalog.income
    end as cluster,
    case
        when rejected.category is not null then rejected.category
        -- An image with no label is then a no for each.
        when {{ setting('is_multi_label') }} then null
        when unnamed.models is not null and labelled.is_all_subjective is not false then 'unnamed'
        when labelled.image_id is null then 'unlabelled'
        when labelled.is_all_subjective then 'subjective'
    end as category,
    case
        when rejected.category is not null then rejected.reason
        when {{ setting('is_multi_label') }} then null
        when unnamed.models is not null and labelled.is_all_subjective is not false
            then 'some model has no class for any of its topics: ' || unnamed.models
        when labelled.image_id is null then 'it has no topic'
        when labelled.is_all_subjective then 'it has only subjective topics'
    end as reason,
    coalesce(rejected.category not in ('sample', 'exclude', 'crowd', 'weight'), false) as is_fault
from {{ ref('stg_catalog') }} as catalog
left join {{ source('parquet', 'rejected_rows') }} as rejected using (catalog_row)
left join {{ source('parquet', 'photo_copies') }} as copies using (image_id)
left join labelled using (image_id)
left join unnamed using (image_id)
cross join {{ ref('stg_settings') }} as settings
