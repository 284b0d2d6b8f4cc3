{{ config(contract={'enforced': false}) }}

-- A model with no vectors borrows another's, and if it can, those of one that reads phrases.
with lenders as (
    select
        model as vectors_of,
        count(phrases) = 0 as is_wordless
    from {{ source('analysis', 'slice_candidates') }}
    group by all
),

lent as (
    select
        metrics.series_id,
        lenders.vectors_of
    from {{ ref('searched_metrics') }} as metrics
    cross join lenders
    qualify row_number() over (
        partition by metrics.series_id
        order by lenders.vectors_of != metrics.model, lenders.is_wordless, lenders.vectors_of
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
