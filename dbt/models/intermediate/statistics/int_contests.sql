with series as (
    select * from {{ ref('int_estimated_series') }}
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
                    outcomes.truth, outcomes.score, outcomes.value, outcomes.weight,
                    outcomes.sample_weight
                ))
        end as checksum
    from {{ ref('int_outcomes') }} as outcomes
    inner join {{ ref('int_metrics') }} as metrics using (metric)
    -- A recipe's runs differ, even where their mean is another's.
    where outcomes.model not in (select recipes.model from {{ ref('replicates') }} as recipes)
    group by outcomes.model, outcomes.prompt
),

lacking as (
    select distinct
        model,
        metric,
        lacking_id
    from {{ ref('int_lacking_units') }}
),

entrants as (
    select
        series.*,
        checksums.checksum,
        coalesce(lacking.lacking_id, 0) as lacks
    from series
    left join checksums using (model, prompt)
    left join lacking using (model, metric)
)

-- Each side enters without the units that the other lacks.
select
    candidate.series_id,
    baseline.series_id as baseline_series_id,
    coalesce(candidate.checksum = baseline.checksum, false) as is_identical
from entrants as candidate
inner join entrants as baseline using (metric)
where
    candidate.own_series_id != baseline.own_series_id
    and candidate.lacking_id = if(candidate.lacks = baseline.lacks, 0, baseline.lacks)
    and baseline.lacking_id = if(candidate.lacks = baseline.lacks, 0, candidate.lacks)
