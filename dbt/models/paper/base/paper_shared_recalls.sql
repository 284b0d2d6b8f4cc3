with series as (
    select * from {{ ref('int_series') }}
    where metric = 'recall' and topic is null
),

missing as (
    select
        missing.unit_id,
        unnest([missing.model, replicates.model]) as model
    from {{ ref('missing_results') }} as missing
    left join {{ ref('replicates') }} as replicates on missing.model = replicates.run
),

contests as (
    select
        one.*,
        other.series_id as other_series_id,
        other.model as other_model
    from series as one
    inner join series as other on one.series_id != other.series_id
    where exists (
        from missing
        where missing.model in (one.model, other.model)
    )
)

select
    struct_pack(own := contests.series_id, other := contests.other_series_id) as series_id,
    memberships.level_id,
    units.cluster_id,
    unit_id,
    outcomes.topic,
    outcomes.value,
    outcomes.weight
from contests
inner join {{ ref('int_outcomes') }} as outcomes using (model, prompt, metric)
inner join {{ ref('int_units') }} as units using (unit_id)
inner join {{ ref('int_memberships') }} as memberships using (unit_id)
semi join {{ ref('paper_ends') }} using (level_id)
where not exists (
    from missing
    where
        missing.unit_id = outcomes.unit_id
        and missing.model in (contests.model, contests.other_model)
)
