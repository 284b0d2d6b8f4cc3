{{ config(contract={'enforced': false}) }}

with tests as (
    select * from {{ ref('slice_tests') }}
),

observed as not materialized (
    select
        tests.test_id,
        list_contains(outcomes.candidates, tests.candidate) as is_one,
        cast(not is_one as integer) as side,
        outcomes.stratum,
        outcomes.cluster_id,
        outcomes.value,
        outcomes.weight,
        outcomes.sample_weight
    from {{ ref('sliced_outcomes') }} as outcomes
    inner join tests using (series_id)
),

matched as not materialized (
    {{ label_matched('observed', 2) }}
),

differences as materialized (
    select
        sides.*,
        tests.* exclude (tests.test_id, tests.tail, tests.clusters)
    from ({{ two_sides('matched', 'tests', is_contrast=true) }}) as sides
    inner join tests using (test_id)  -- noqa: AL04
),

judged as (
    select
        *,
        {{ contrast_verdict('sign') }} as verdict,
        verdict = 'worse' and is_judged and {{ p_value() }} * tests < {{ false_alarms('slices') }}
            as is_sure,
        -- How far below the rest it is, in margins of its own interval.
        round(-sign * coalesce(
            (one_angle - other_angle) / margin, 2 * difference / nullif(ci_high - ci_low, 0)
        ), 9) as strength
    from ({{ with_arcsine_interval('differences') }})
),

-- Strongest first, each is kept unless it overlaps one that was. A union of them would have been
-- shaped by the errors, and no interval would hold for it.
merged as (
    select
        series_id,
        list_reduce(  -- noqa: PRS
            list([candidate] || overlapping order by verdict != 'worse', -strength, candidate),
            lambda kept, next: if(list_has_any(kept, next), kept, kept || next[:1]),
            cast([] as integer[])
        ) as kept
    from judged
    group by all
)

select
    judged.series_id,
    judged.model,
    judged.prompt,
    judged.metric,
    judged.vectors_of,
    judged.candidate,
    judged.images,
    judged.phrases,
    judged.one_estimate,
    judged.other_estimate,
    judged.difference,
    judged.ci_low,
    judged.ci_high,
    judged.verdict,
    judged.is_sure,
    judged.one_observations,
    judged.one_clusters,
    judged.t,
    judged.tests,
    judged.vectors_of || '-' || judged.candidate as slice,
    list_position(merged.kept, judged.candidate) as position
from judged
inner join merged using (series_id)
where list_contains(merged.kept, judged.candidate)
