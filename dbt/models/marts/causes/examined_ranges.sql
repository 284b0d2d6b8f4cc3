{#
    Cuts each numeric factor, such as blur, into ranges within which two groups are compared.
    Wide bins leave residual confounding: within one quartile of blur, one group's photos can still
    be blurrier. So the ranges narrow as the data grows. One factor gets sqrt(n) ranges, and several
    factors together get cells of about four photos. In a mean over topics, each topic has ranges
    of its own.
#}
{{ config(materialized='ephemeral', contract={'enforced': false}) }}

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

-- Every axis also appears as a factor with that axis alone. Use that factor's id as the axis's id.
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
    union all by name
    select
        'quality' as kind,
        measure as axis,
        catalog_row,
        number
    from {{ source('parquet', 'measured_quality') }}
    union all by name
    select
        'object' as kind,
        measure as axis,
        topic,
        catalog_row,
        number
    from ({{ union_of(var('task_measures')) }})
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
        held_topic,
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
    where parts.axes = 1 and photos.held_topic = coalesce(numbers.topic, photos.held_topic)
),

sides as (
    select
        gap_id,
        axis_id,
        held_topic,
        is_one,
        count(*) as side_photos,
        -- Count a value once per cluster: all photos of a household share one income.
        2 * min(count(distinct hash(cluster_id, number))) over both_sides as n,
        max(min(number)) over both_sides as shared_from,
        min(max(number)) over both_sides as shared_to,
        -- Weight by the other group's size, so that both groups count equally in the quantiles.
        cast(sum(count(*)) over both_sides - count(*) as bigint) as weight
    from measured
    group by gap_id, axis_id, held_topic, is_one
    window both_sides as (partition by gap_id, axis_id, held_topic)
),

places as (
    select
        measured.gap_id,
        measured.axis_id,
        measured.unit_id,
        measured.held_topic,
        sides.n,
        -- A photo outside the range that both groups cover has nothing to be compared with.
        measured.number between sides.shared_from and sides.shared_to as is_shared,
        -- The photo's weighted quantile. Tied values get their mid-rank.
        (
            sum(sides.weight) over rising
            - sum(sides.weight) over (rising range between current row and current row) / 2
        ) / nullif(2 * sides.weight * sides.side_photos, 0) as place
    from measured
    inner join sides using (gap_id, axis_id, held_topic, is_one)
    window rising as (
        partition by measured.gap_id, measured.axis_id, measured.held_topic order by measured.number
    )
)

select
    places.gap_id,
    parts.factor_id,
    places.unit_id,
    places.held_topic,
    sum(cast(floor(places.place * ceil(
        case parts.axes when 1 then sqrt(places.n) else pow(places.n / 4, 1 / parts.axes) end
    )) as bigint) << (16 * (parts.part - 1))) as cell
from places
inner join numbered_parts as parts using (gap_id, axis_id)
where places.is_shared
group by places.gap_id, parts.factor_id, places.unit_id, places.held_topic, parts.axes
having count(places.place) = parts.axes
