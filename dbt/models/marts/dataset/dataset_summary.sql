with evaluated as (
    select
        count(*) as images,
        count(distinct household) as households,
        count(distinct country) as countries,
        count(income) > 0 as has_income
    from {{ ref('images') }}
),

labels as (
    select
        case
            when {{ setting('is_multi_label') }} then (select count(*) from {{ ref('int_topics') }})
            else count(distinct nullif(topic, '(no label)'))
        end as topics,
        count(*) as pairs
    from {{ ref('image_topics') }}
),

catalog as (
    select
        count(*) as catalog_rows,
        -- The bases' names sort from strongest to weakest, so this is the weakest in use.
        max(cluster_basis) filter (where reason is null) as household_basis,
        bool_or(cluster_basis != 'image') filter (where reason is null) as has_clusters
    from {{ ref('int_catalog_rows') }}
),

task_units as (
    {{ union_of(var('task_units')) }}
),

exclusions as (
    select count(*) as excluded from {{ ref('excluded_images') }}
)

select
    catalog.catalog_rows,
    exclusions.excluded,
    evaluated.*,
    labels.*,
    catalog.household_basis,
    settings.min_clusters as min_households,
    settings.is_synthetic,
    settings.is_sample,
    settings.catalog_hash,
    coalesce(
        (select max(people.person_id) from {{ ref('int_cluster_people') }} as people),
        evaluated.households
    ) as clusters,
    if(catalog.has_clusters, settings.cluster_noun, settings.unit_noun) as cluster_noun,
    settings.unit_noun,
    (select nullif(count(*), 0) from task_units) as photos,
    settings.weight_column
from evaluated
cross join labels
cross join catalog
cross join exclusions
cross join {{ ref('stg_settings') }} as settings
