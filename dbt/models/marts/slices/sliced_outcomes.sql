{{ config(contract={'enforced': false}) }}

-- A model with no vectors borrows those of the model that has the most images, and among equals
-- those of one that reads phrases.
with lenders as (
    select
        candidates.model as vectors_of,
        (
            select count(*) from {{ ref('missing_results') }} as missing
            where missing.model = candidates.model
        ) as missing_images,
        count(candidates.phrases) = 0 as is_wordless
    from {{ source('analysis', 'slice_candidates') }} as candidates
    group by candidates.model
),

lent as (
    select
        metrics.series_id,
        lenders.vectors_of
    from {{ ref('searched_metrics') }} as metrics
    cross join lenders
    qualify row_number() over (
        partition by metrics.series_id
        order by
            lenders.vectors_of != metrics.model,
            lenders.missing_images,
            lenders.is_wordless,
            lenders.vectors_of
    ) = 1
)

select
    outcomes.* replace (members.cluster_id as cluster_id),
    lent.vectors_of,
    members.candidates
from {{ ref('searched_outcomes') }} as outcomes
inner join lent using (series_id)
inner join {{ source('analysis', 'slice_members') }} as members
    on lent.vectors_of = members.model and outcomes.unit_id = members.image_id
