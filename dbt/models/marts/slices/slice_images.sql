with memberships as (
    select
        model as vectors_of,
        image_id,
        unnest(candidates) as candidate,
        unnest(typicalities) as typicality
    from {{ source('analysis', 'slice_members') }}
)

select
    kept.model,
    kept.prompt,
    kept.slice,
    memberships.image_id,
    cast(memberships.typicality as double) as typicality
from {{ ref('kept_slices') }} as kept
inner join memberships using (vectors_of, candidate)
order by kept.series_id asc, kept.position asc, typicality desc, memberships.image_id asc
