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
        if(gaps.is_mean_over_topics, outcomes.topic, '') as held_topic,
        outcomes.value,
        outcomes.weight,
        outcomes.sample_weight,
        gaps.has_numbers
    from gaps
    inner join {{ ref('int_unit_groups') }} as unit_groups using (dimension)
    inner join units using (unit_id)
    inner join {{ ref('int_outcomes') }} as outcomes using (model, prompt, metric, unit_id)
    where
        unit_groups.level in (gaps.worst_level, gaps.best_level)
        or (gaps.best_level = '(rest)' and unit_groups.level != '(missing)')
),

-- Every topic counts equally in a mean over topics, so each gets the same weight on both sides.
topic_weights as (
    select
        gap_id,
        is_one,
        held_topic,
        avg(sum(sample_weight)) over (partition by gap_id, is_one) / sum(sample_weight) as factor
    from outcomes
    where held_topic != ''
    group by gap_id, is_one, held_topic
),

weighted as (  -- noqa: ST03
    select
        outcomes.* replace (
            outcomes.sample_weight * coalesce(topic_weights.factor, 1) as sample_weight
        )
    from outcomes
    left join topic_weights using (gap_id, is_one, held_topic)
)

-- Numbers tell apart images that are otherwise alike.
select * exclude (its_levels, has_numbers)
from ({{ alike_merged('weighted', ['unit_id', 'cluster_id'], mergeable='not has_numbers') }})
