{{ config(materialized='view', contract={'enforced': false}) }}

with factors as (
    select
        gaps.gap_id,
        factors.*
    from {{ ref('examined_gaps') }} as gaps
    inner join {{ ref('int_factors') }} as factors using (dimension)
),

outcomes as not materialized (
    select * from {{ ref('examined_outcomes') }}
)

select
    outcomes.*,
    factors.factor_id,
    factors.is_number,
    outcomes.topic as stratum
from outcomes
inner join factors using (gap_id)
where factors.kind = 'topic' and outcomes.topic is not null
union all
select
    outcomes.*,
    factors.factor_id,
    factors.is_number,
    unit_groups.level as stratum
from outcomes
inner join factors using (gap_id)
inner join {{ ref('int_unit_groups') }} as unit_groups
    on outcomes.unit_id = unit_groups.unit_id and factors.factor = unit_groups.dimension
where factors.kind = 'dimension' and unit_groups.level != '(missing)'
