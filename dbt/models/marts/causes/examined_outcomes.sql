{{ config(contract={'enforced': false}) }}

with gaps as (
    select
        gaps.*,
        gaps.dimension in (
            select factors.dimension from {{ ref('int_factors') }} as factors
            where factors.is_number and not factors.is_repeated
        ) as has_numbers
    from {{ ref('examined_gaps') }} as gaps
),

units as (
    select
        units.unit_id,
        units.cluster_id,
        sum(hash(unit_groups.dimension, unit_groups.level)) as its_levels
    from {{ ref('int_units') }} as units
    inner join {{ ref('int_unit_groups') }} as unit_groups using (unit_id)
    group by all
),

outcomes as (
    select
        gaps.gap_id,
        (unit_groups.level = gaps.worst_level) != gaps.is_best_higher as is_one,
        units.*,
        outcomes.topic,
        outcomes.value,
        outcomes.weight,
        -- People tie clusters together, and numbers tell apart images that are otherwise alike.
        not (gaps.has_numbers or exists (from {{ ref('int_cluster_people') }}))
        and count(*) over (partition by gaps.gap_id, units.cluster_id) = 1 as is_alone
    from gaps
    inner join {{ ref('int_unit_groups') }} as unit_groups using (dimension)
    inner join units using (unit_id)
    inner join {{ ref('int_outcomes') }} as outcomes using (model, prompt, metric, unit_id)
    where
        unit_groups.level in (gaps.worst_level, gaps.best_level)
        or (gaps.best_level = '(rest)' and unit_groups.level != '(missing)')
)

select
    gap_id,
    is_one,
    unit_id,
    cluster_id,
    topic,
    value,
    weight,
    1 as copies
from outcomes
where not is_alone
union all
-- A million independent images have only a few thousand kinds of row, so one stands for its kind.
select
    gap_id,
    is_one,
    min(unit_id) as unit_id,
    min(cluster_id) as cluster_id,
    topic,
    value,
    weight,
    count(*) as copies
from outcomes
where is_alone
group by gap_id, is_one, topic, value, weight, its_levels
