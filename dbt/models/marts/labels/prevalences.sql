with asked as (
    select distinct topic from {{ ref('int_series') }}
    where is_by_label and not counts_each_topic and topic is not null
),

marks as (
    select
        *,
        true as is_known
    from {{ ref('image_topics') }}
    union all by name
    select
        *,
        false as is_known
    from {{ source('parquet', 'unknown_labels') }}
),

counts as (
    select
        marks.topic,
        memberships.level_id,
        count(*) filter (where marks.is_known) as positives,
        count(*) filter (where not marks.is_known) as unknowns,
        sum(units.sample_weight) filter (where marks.is_known) as positive_mass,
        sum(units.sample_weight) filter (where not marks.is_known) as unknown_mass
    from marks
    inner join {{ ref('int_units') }} as units on marks.image_id = units.unit_id
    inner join {{ ref('int_memberships') }} as memberships using (unit_id)
    group by all
)

select
    topic,
    levels.dimension,
    levels.level,
    coalesce(counts.positives, 0) as positives,
    levels.images - coalesce(counts.positives + counts.unknowns, 0) as negatives,
    coalesce(counts.unknowns, 0) as unknowns,
    case
        when levels.images > coalesce(counts.unknowns, 0)
            then least(
                1,
                coalesce(counts.positive_mass, 0) / (levels.mass - coalesce(counts.unknown_mass, 0))
            )
    end as prevalence,
    levels.label
from asked
cross join {{ ref('int_levels') }} as levels
left join counts using (topic, level_id)
where levels.images > 0
order by topic, level_id
