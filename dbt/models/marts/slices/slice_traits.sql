with measured as (
    select
        images.image_id,
        quality.measure,
        quality.number
    from {{ source('parquet', 'measured_quality') }} as quality
    inner join {{ ref('int_images') }} as images using (catalog_row)
),

quartiles as (
    select
        measure,
        quantile_cont(number, 0.25) as low,
        quantile_cont(number, 0.75) as high
    from measured
    group by all
),

traits as not materialized (
    select
        unit_groups.unit_id as image_id,
        'dimension' as kind,
        dimension as factor,
        levels.label as level
    from {{ ref('int_unit_groups') }} as unit_groups
    inner join {{ ref('int_levels') }} as levels using (dimension, level)
    where dimension != 'overall' and not levels.is_missing
    union all
    select
        measured.image_id,
        'quality' as kind,
        measure as factor,
        if(measured.number < quartiles.low, 'lowest quarter', 'highest quarter') as level
    from measured
    inner join quartiles using (measure)
    where measured.number not between quartiles.low and quartiles.high
),

-- A slice is compared with the other images that have vectors, since only those could be in it.
members as not materialized (
    select
        model as vectors_of,
        image_id
    from {{ source('analysis', 'slice_members') }}
),

everything as (
    select
        vectors_of,
        count(*) as images
    from members
    group by all
),

wholes as (
    select
        members.vectors_of,
        traits.kind,
        traits.factor,
        traits.level,
        count(*) as all_holders
    from members
    inner join traits using (image_id)
    group by all
),

parts as (
    select
        inside.model,
        inside.prompt,
        inside.slice,
        traits.kind,
        traits.factor,
        traits.level,
        count(*) as holders
    from {{ ref('slice_images') }} as inside
    inner join traits using (image_id)
    group by all
),

shares as (
    select
        parts.*,
        kept.images,
        everything.images - kept.images as others,
        parts.holders / kept.images as share,
        (wholes.all_holders - parts.holders) / others as other_share
    from parts
    inner join {{ ref('kept_slices') }} as kept using (model, prompt, slice)
    inner join wholes using (vectors_of, kind, factor, level)
    inner join everything using (vectors_of)
)

select
    model,
    prompt,
    slice,
    row_number() over (
        partition by model, prompt, slice
        order by round(other_share - share, 12), kind, factor, level
    ) as position,
    kind,
    factor,
    level,
    share,
    other_share
from shares
where
    share - other_share >= 0.1
    and {{ arcsine_z('share', 'images', 'other_share', 'others') }} >= 3
order by model, prompt, slice, position
