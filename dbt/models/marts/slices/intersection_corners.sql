{{ config(contract={'enforced': false}) }}

-- Side 0 is the cell. 1 shares its first level alone, 2 its second alone, and 3 neither.
with tests as (
    select * from {{ ref('intersection_tests') }}
),

observed as not materialized (
    select
        tests.test_id,
        2 * cast(outcomes.level_ids[tests.place] != tests.level_id as integer)
        + cast(outcomes.level_ids[tests.other_place] != tests.other_level_id as integer) as side,
        outcomes.* exclude (series_id, outcomes.level_ids)
    from {{ ref('crossed_outcomes') }} as outcomes
    inner join tests using (series_id)
    where side is not null
),

strata as (
    select
        test_id,
        stratum,
        bit_or(1 << side) = 15 as is_shared,
        sum(weight * sample_weight) filter (where side = 0) as size
    from observed
    group by test_id, stratum
),

-- The label may be one of the two dimensions. Its mix then cannot be held equal, nor need it be.
mixes as (
    select
        test_id,
        coalesce(sum(size) filter (where is_shared), 0) > sum(size) * (0.5 - 1e-12)
            as is_label_mix_equal
    from strata
    group by all
),

stratified as not materialized (
    select observed.* replace (if(mixes.is_label_mix_equal, observed.stratum, 0) as stratum)
    from observed
    inner join mixes using (test_id)
),

matched as not materialized (  -- noqa: ST03
    select * rename (test_id as series_id, side as level_id)
    from ({{ label_matched('stratified', 4) }})
),

corners as (
    {{ means('matched', 'series_id in (select tests.test_id from tests where tests.is_rate)') }}
)

select
    mixes.*,
    corners.level_id,
    corners.is_rate,
    corners.estimate,
    corners.observations,
    corners.clusters,
    corners.is_thin_evidence,
    corners.weight,
    corners.trials,
    corners.variance,
    corners.degrees,
    {{ borrowed_degrees('corners') }} as pooled_degrees
from corners
inner join mixes on corners.series_id = mixes.test_id
