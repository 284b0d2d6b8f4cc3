{#
    Within a quarter of the photos the poor ones are still the blurrier, so a few bins would leave
    part of a gap that is all blur. A number is therefore cut into ranges that narrow as the data
    grows: the square root of n for one number, and cells of about four photos for several.
#}
{{ config(materialized='view', contract={'enforced': false}) }}

with parts as (
    select
        gaps.gap_id,
        factors.factor_id,
        factors.kind,
        len(factors.axes) as axes,
        unnest(factors.axes) as axis,
        generate_subscripts(factors.axes, 1) as part
    from {{ ref('examined_gaps') }} as gaps
    inner join {{ ref('int_factors') }} as factors using (dimension)
    where factors.is_number and not factors.is_repeated
),

-- Each axis is also a factor alone, whose id stands for it.
numbered_parts as (
    select
        *,
        min(factor_id) filter (where axes = 1) over (partition by gap_id, kind, axis) as axis_id
    from parts
),

row_numbers as (
    select
        'dimension' as kind,
        axis,
        catalog_row,
        number
    from {{ source('parquet', 'attributes') }}
    where number is not null
    union all
    select
        'quality' as kind,
        measure as axis,
        catalog_row,
        number
    from {{ source('parquet', 'measured_quality') }}
    union all
    select
        'object' as kind,
        'size' as axis,
        catalog_row,
        size as number
    from {{ source('parquet', 'annotations') }}
),

numbers as (
    select
        row_numbers.* exclude (row_numbers.catalog_row),
        images.image_id as unit_id
    from row_numbers
    inner join {{ ref('int_images') }} as images using (catalog_row)
),

photos as (
    select distinct
        gap_id,
        is_one,
        unit_id,
        cluster_id
    from {{ ref('examined_outcomes') }}
),

measured as (
    select
        photos.*,
        parts.axis_id,
        numbers.number
    from numbered_parts as parts
    inner join photos using (gap_id)
    inner join numbers using (kind, axis, unit_id)
    where parts.axes = 1
),

sides as (
    select
        gap_id,
        axis_id,
        is_one,
        count(*) as side_photos,
        -- A household's income is one number, however many photos it has.
        2 * min(count(distinct hash(cluster_id, number))) over both_sides as n,
        max(min(number)) over both_sides as shared_from,
        min(max(number)) over both_sides as shared_to,
        -- Each side weighs the same, or a small one would crowd into the last range of a large one.
        cast(sum(count(*)) over both_sides - count(*) as bigint) as weight
    from measured
    group by gap_id, axis_id, is_one
    window both_sides as (partition by gap_id, axis_id)
),

places as (
    select
        measured.gap_id,
        measured.axis_id,
        measured.unit_id,
        sides.n,
        -- Beyond the numbers that both sides reach, a photo has nothing to be compared with.
        measured.number between sides.shared_from and sides.shared_to as is_shared,
        -- Equal numbers share the middle of their places.
        (
            sum(sides.weight) over rising
            - sum(sides.weight) over (rising range between current row and current row) / 2
        ) / nullif(2 * sides.weight * sides.side_photos, 0) as place
    from measured
    inner join sides using (gap_id, axis_id, is_one)
    window rising as (partition by measured.gap_id, measured.axis_id order by measured.number)
)

select
    places.gap_id,
    parts.factor_id,
    places.unit_id,
    sum(cast(floor(places.place * ceil(
        case parts.axes when 1 then sqrt(places.n) else pow(places.n / 4, 1 / parts.axes) end
    )) as bigint) << (16 * (parts.part - 1))) as cell
from places
inner join numbered_parts as parts using (gap_id, axis_id)
where places.is_shared
group by places.gap_id, parts.factor_id, places.unit_id, parts.axes
having count(places.place) = parts.axes
