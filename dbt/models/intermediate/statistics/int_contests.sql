with series as (
    select * from {{ ref('int_series') }}
    where topic is null and is_comparable and not is_replicate
),

-- Rates can agree by chance. Two models that also agree on a mean, to the last bit, are one.
checksums as (
    select
        outcomes.model,
        outcomes.prompt,
        case
            when not bool_and(metrics.is_rate)
                then bit_xor(hash(
                    outcomes.metric, outcomes.unit_id, outcomes.topic,
                    outcomes.truth, outcomes.score, outcomes.value, outcomes.weight
                ))
        end as checksum
    from {{ ref('int_outcomes') }} as outcomes
    inner join {{ ref('int_metrics') }} as metrics using (metric)
    -- A recipe's runs differ, even where their mean is another's.
    where outcomes.model not in (select recipes.model from {{ ref('replicates') }} as recipes)
    group by outcomes.model, outcomes.prompt
),

entrants as (
    select
        series.*,
        checksums.checksum
    from series
    left join checksums using (model, prompt)
)

select
    candidate.series_id,
    baseline.series_id as baseline_series_id,
    coalesce(candidate.checksum = baseline.checksum, false) as is_identical
from entrants as candidate
inner join entrants as baseline using (metric)
where candidate.series_id != baseline.series_id
