with levels as (
    select
        row_groups.dimension,
        row_groups.level,
        row_groups.level = '(missing)' as is_missing,
        count(images.image_id) as images,
        count(distinct images.cluster_id) as clusters,
        sum(images.sample_weight) as mass,
        sum(images.sample_weight * images.sample_weight) as squares,
        min(row_groups.catalog_row) as catalog_row
    from {{ ref('int_row_groups') }} as row_groups
    left join {{ ref('int_images') }} as images using (catalog_row)
    group by row_groups.dimension, row_groups.level
),

people as (
    select
        row_groups.dimension,
        row_groups.level,
        count(distinct members.person_id) as people
    from {{ ref('int_cluster_people') }} as members
    inner join {{ ref('int_images') }} using (cluster_id)
    inner join {{ ref('int_row_groups') }} as row_groups using (catalog_row)
    group by all
),

-- Any one row of a level shows which level of each axis it is made of.
described as (
    select
        levels.dimension,
        levels.level,
        string_agg(coalesce(bins.label, row_axes.level), ' / ' order by parts.part) as label,
        list(
            (
                coalesce(bins.position, list_position(axes.level_order, row_axes.level)),
                try_cast(row_axes.level as double),
                lower(row_axes.level)
            ) order by parts.part
        ) as sort_key,
        case
            when count(*) = 1
                then min(coalesce(bins.position, list_position(axes.level_order, row_axes.level)))
        end as step,
        bool_or(parts.reference = levels.level) as is_reference,
        case when count(*) = 1 then min(bins.above) end as above,
        case when count(*) = 1 then min(bins.up_to) end as up_to
    from levels
    inner join {{ source('parquet', 'dimension_parts') }} as parts using (dimension)
    inner join {{ source('parquet', 'axes') }} as axes using (axis)
    inner join {{ ref('int_row_axes') }} as row_axes using (catalog_row, axis)
    left join {{ ref('int_bins') }} as bins
        on parts.axis = bins.axis and row_axes.level = bins.level
    where not levels.is_missing
    group by levels.dimension, levels.level
)

select
    cast(row_number() over (
        order by levels.dimension, described.sort_key, levels.level
    ) as integer) as level_id,
    cast(dense_rank() over (order by levels.dimension) as integer) as dimension_id,
    levels.dimension,
    levels.level,
    coalesce(described.label, levels.level) as label,
    row_number() over (
        partition by levels.dimension order by described.sort_key, levels.level
    ) as position,
    described.above,
    described.up_to,
    levels.images,
    coalesce(people.people, levels.clusters) as clusters,
    levels.is_missing,
    described.step,
    coalesce(described.is_reference, false) as is_reference,
    levels.mass,
    levels.images * {{ efficiency('levels.images', 'levels.mass', 'levels.squares') }}
        as effective_size
from levels
left join described using (dimension, level)
left join people using (dimension, level)
