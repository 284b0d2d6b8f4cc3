with axes as (
    select
        parts.dimension,
        list(coalesce(axes.measure, axes.axis)) as axes,
        bool_and(axes.measure is not null) as is_measured
    from {{ source('parquet', 'dimension_parts') }} as parts
    inner join {{ source('parquet', 'axes') }} as axes using (axis)
    group by all
),

dimensions as (
    select
        declared.*,
        axes.axes,
        axes.is_measured
    from {{ ref('int_dimensions') }} as declared
    inner join axes using (dimension)
    where declared.levels > 1
),

-- Use a measure of photo quality only if every photo has it, or if a group is defined by a measure.
-- The photos that an earlier run happened to measure are not a random sample.
measures as (
    select quality.measure
    from {{ source('parquet', 'measured_quality') }} as quality
    inner join {{ ref('int_images') }} using (catalog_row)
    group by all
    having
        count(*) = (select count(*) from {{ ref('int_images') }})
        or (select count(named.measure) > 0 from {{ source('parquet', 'axes') }} as named)
),

task_measures as (
    select distinct measure from ({{ union_of(var('task_measures')) }})
),

factors as (
    select
        'topic' as kind,
        'topic' as factor,
        0 as position,
        false as is_number,
        false as is_measured,
        cast([] as varchar[]) as axes
    -- A metric may have topics that are no labels of the catalog, as a file of outcomes can.
    where
        (select count(*) > 1 from {{ ref('int_topics') }})
        or (select count(distinct series.topic) > 1 from {{ ref('int_series') }} as series)
    union all
    select
        'dimension' as kind,
        dimension as factor,
        position,
        is_binned as is_number,
        is_measured,
        axes
    from dimensions
    qualify row_number() over (order by is_lead desc, position asc) <= {{ most_held_equal() }}
    union all
    select
        'object' as kind,
        measure as factor,
        0 as position,
        true as is_number,
        false as is_measured,
        [measure] as axes
    from task_measures
    where measure not in (select dimensions.dimension from dimensions)
    union all
    select
        'quality' as kind,
        coalesce(measure, 'photo quality') as factor,
        1000 + grouping(measure) as position,
        true as is_number,
        false as is_measured,
        list(measure order by measure) as axes
    from measures
    group by rollup (measure)
    having count(*) > 0
)

select
    dimensions.dimension,
    cast(dense_rank() over (order by factors.position, factors.factor) as integer) as factor_id,
    factors.kind,
    factors.factor,
    factors.axes,
    factors.is_number,
    factors.is_number and factors.is_measured as is_repeated
from dimensions
inner join factors on not list_has_any(dimensions.axes, factors.axes)
