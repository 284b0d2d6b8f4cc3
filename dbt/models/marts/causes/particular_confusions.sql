{# An interval costs a pass over the topic's photos, so only the likeliest few get one. #}
{% set shortlist = 25 %}

with gaps as (
    select * from {{ ref('examined_gaps') }}
),

each_prediction as (
    select
        gaps.gap_id,
        row_groups.level = gaps.worst_level as is_one,
        predictions.cluster_id,
        predictions.sample_weight,
        predictions.topic,
        predictions.predicted,
        predictions.kind
    from gaps
    inner join {{ ref('labelled_predictions') }} as predictions using (model, prompt)
    inner join {{ ref('int_row_groups') }} as row_groups using (dimension, catalog_row)
    where row_groups.level != '(missing)'
),

predictions as (
    {{ alike_merged('each_prediction', ['cluster_id']) }}
),

topics as (
    select
        gap_id,
        topic,
        sum(if(is_one, copies * sample_weight, 0)) as mass,
        sum(if(is_one, 0, copies * sample_weight)) as other_mass,
        {{ kish('mass', 'sum(if(is_one, copies * pow(sample_weight, 2), 0))') }} as size,
        {{ kish('other_mass', 'sum(if(is_one, 0, copies * pow(sample_weight, 2)))') }} as other_size
    from predictions
    group by gap_id, topic
),

-- What counts as tested is settled without a look at the levels.
candidates as (
    select
        gap_id,
        topic,
        predicted,
        kind,
        cast(sum(if(is_one, copies, 0)) as bigint) as images,
        sum(if(is_one, copies * sample_weight, 0)) as mass,
        sum(if(is_one, 0, copies * sample_weight)) as other_mass,
        count(*) over (partition by gap_id) as tested
    from predictions
    where kind is not null
    group by gap_id, topic, predicted, kind
    having sum(copies) >= {{ setting('min_clusters') }}
),

tests as (
    select
        candidates.*,
        cast(row_number() over (
            order by candidates.gap_id, candidates.topic, candidates.predicted
        ) as integer) as test_id,
        test_id as pool_id,
        true as is_rate,
        -- Any of the levels could have been the worst.
        0.025 / candidates.tested / gaps.levels_compared as tail,
        round({{ arcsine_z(
            'least(1, candidates.mass / topics.mass)', 'topics.size',
            'least(1, candidates.other_mass / topics.other_mass)', 'topics.other_size'
        ) }}, 6) as excess
    from candidates
    inner join topics using (gap_id, topic)
    inner join gaps using (gap_id)
    where
        candidates.images >= {{ setting('min_clusters') }}
        and topics.other_mass > 0
    qualify
        excess > 0
        and rank() over (partition by candidates.gap_id order by excess desc) <= {{ shortlist }}
),

tested as not materialized (
    select
        tests.test_id,
        predictions.is_one,
        predictions.cluster_id,
        predictions.copies,
        predictions.sample_weight,
        cast(
            predictions.kind is not distinct from tests.kind
            and predictions.predicted is not distinct from tests.predicted as double
        ) as value,
        cast(1 as double) as weight
    from tests
    inner join predictions using (gap_id, topic)
),

differences as (
    {{ two_sides('tested', 'tests', copies='copies') }}
)

select
    gaps.model,
    gaps.prompt,
    gaps.metric,
    gaps.dimension,
    gaps.worst_level as level,
    levels.label,
    tests.topic,
    tests.predicted,
    tests.kind,
    tests.images,
    differences.one_observations as topic_images,
    differences.one_estimate as share,
    differences.other_estimate as other_share,
    differences.difference,
    differences.ci_low,
    differences.ci_high,
    -- So far out in the tail Wilson's interval trusts a handful of events too much.
    coalesce(differences.ci_low > 0 and differences.t < {{ arcsine_z(
        'differences.one_estimate', 'differences.one_trials',
        'differences.other_estimate', 'differences.other_trials'
    ) }}, false) as is_particular,
    tests.tested,
    differences.t is null as is_thin_evidence
from differences
inner join tests using (test_id)
inner join gaps using (gap_id)
inner join {{ ref('int_levels') }} as levels
    on gaps.dimension = levels.dimension and gaps.worst_level = levels.level
order by gaps.gap_id asc, tests.excess desc, tests.test_id asc
