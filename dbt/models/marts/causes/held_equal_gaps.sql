{% set columns %}
    gap_id, factor_id, is_one, unit_id, topic, cluster_id, value, weight, sample_weight, copies
{% endset %}

with factors as (
    select * from {{ ref('int_factors') }}
    where not is_repeated
    union all by name
    select * from {{ ref('int_factor_pairs') }}
),

topic_factor as (
    select distinct factor_id from factors
    where kind = 'topic'
),

-- Where no level is worse, each factor is one more chance to find one, so they share the 5%.
gaps as (
    select distinct
        gaps.* exclude (gaps.tail),
        gaps.tail / if(gaps.is_worse, 1, count(*) over (partition by gaps.gap_id)) as tail
    from {{ ref('examined_gaps') }} as gaps
    inner join factors using (dimension)
),

single_strata as (
    select
        {{ columns }},
        hash(stratum, held_topic) as stratum
    from {{ ref('examined_strata') }}
    where not is_number and (held_topic = '' or factor_id not in (from topic_factor))
    union all
    select
        {{ columns }},
        hash(ranges.cell, held_topic) as stratum
    from {{ ref('examined_outcomes') }}
    inner join {{ ref('examined_ranges') }} as ranges using (gap_id, unit_id, held_topic)
),

strata as not materialized (
    select * from single_strata
    union all by name
    select
        one.* exclude (one.factor_id, one.stratum),
        factors.factor_id,
        hash(one.stratum, other.stratum) as stratum
    from gaps
    inner join factors using (dimension)
    inner join single_strata as one on gaps.gap_id = one.gap_id and factors.first_id = one.factor_id
    inner join single_strata as other
        on
            one.gap_id = other.gap_id
            and one.unit_id = other.unit_id
            and coalesce(one.topic, '') = coalesce(other.topic, '')
            and factors.second_id = other.factor_id
),

outcomes as (
    select
        strata.*,
        gaps.is_rate,
        gaps.tail,
        strata.cluster_id as cluster,
        strata.value as outcome
    from strata
    inner join gaps using (gap_id)
),

held as (
    {{ held_equal(
        'outcomes', ['gap_id', 'factor_id', 'is_rate', 'tail'], ref('int_cluster_people'), 'copies'
    ) }}
),

sizes as (
    select
        gap_id,
        sum(copies * sample_weight) as mass
    from {{ ref('examined_outcomes') }}
    group by all
)

select
    gaps.model,
    gaps.prompt,
    gaps.metric,
    gaps.dimension,
    gaps.worst_level,
    gaps.best_level,
    factors.factor as held_equal,
    factors.kind,
    gaps.gap,
    held.gap as held_gap,
    held.ci_low,
    held.ci_high,
    coalesce(held.mass / sizes.mass, 0) as share_compared,
    -- An interval that merely holds zero explains nothing: it must also rule out most of the gap.
    case
        when held.ci_high < 0 then 'reversed'
        when held.ci_low > 0 and not gaps.is_worse then 'appears'
        when held.ci_low > 0 and held.ci_high < gaps.gap then 'partly explained'
        when held.ci_low > 0 then 'remains'
        when gaps.is_worse and held.ci_high < gaps.gap / 2 and share_compared > 1 / 3 - 1e-12
            then 'explained'
        else 'cannot tell'
    end as verdict,
    coalesce(held.strata, 0) as strata,
    coalesce(held.is_thin_evidence, true) as is_thin_evidence
from gaps
inner join sizes using (gap_id)
inner join factors using (dimension)
left join held using (gap_id, factor_id)
-- A mean over topics holds the topic equal already.
where
    not gaps.is_mean_over_topics
    or coalesce(factors.first_id, factors.factor_id) not in (from topic_factor)
order by gaps.gap_id, factors.factor_id
