with flags (flag) as (
    values ('suspect label'), ('near duplicate'), ('near duplicate across clusters')
),

-- The flags come from vectors.
reviewers as (
    select unnest(reviewers) as model from {{ ref('stg_settings') }}
),

flag_series as (
    select
        cast(row_number() over (order by reviewers.model, flags.flag) as integer) as series_id,
        reviewers.model,
        flags.flag,
        true as is_rate,
        'lower' as direction,
        false as is_by_label,
        false as counts_each_topic
    from reviewers
    cross join flags
),

observed as not materialized (  -- noqa: ST03
    select
        flag_series.series_id,
        memberships.level_id,
        images.cluster_id,
        cast(flagged.image_id is not null as double) as value,
        cast(1 as double) as weight,
        images.sample_weight
    from flag_series
    cross join {{ ref('int_images') }} as images
    anti join {{ ref('missing_results') }} as missing
        on flag_series.model = missing.model and images.image_id = missing.unit_id
    left join {{ ref('flagged_images') }} as flagged using (model, flag, image_id)
    inner join {{ ref('int_memberships') }} as memberships on images.image_id = memberships.unit_id
),

flag_aggregates as (
    select * from {{ ref('aggregation_mean') }}('observed')
),

counts as (
    select
        flag_series.series_id,
        memberships.level_id,
        count(*) as flagged
    from {{ ref('flagged_images') }} as flagged
    inner join flag_series using (model, flag)
    inner join {{ ref('int_memberships') }} as memberships on flagged.image_id = memberships.unit_id
    group by all
),

flag_cells as (
    {{ cells('flag_aggregates', 'flag_series') }}
)

select
    flag_series.model,
    'default' as prompt,
    flag_series.flag,
    levels.dimension,
    levels.level,
    flag_cells.observations as images,
    coalesce(counts.flagged, 0) as flagged,
    flag_cells.clusters,
    flag_cells.estimate as rate,
    flag_cells.ci_low,
    flag_cells.ci_high,
    flag_cells.is_thin_evidence,
    levels.label
from flag_cells
inner join flag_series using (series_id)
inner join {{ ref('int_levels') }} as levels using (level_id)
left join counts using (series_id, level_id)
order by flag_series.series_id, levels.level_id
