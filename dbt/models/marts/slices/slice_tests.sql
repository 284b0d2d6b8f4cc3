{{ config(contract={'enforced': false}) }}

with outcomes as not materialized (
    select * from {{ ref('sliced_outcomes') }}
),

candidates as (
    select * rename (model as vectors_of) from {{ source('analysis', 'slice_candidates') }}
    where clusters >= {{ setting('min_clusters') }}
),

wholes as (
    select
        series_id,
        stratum,
        sum(weight * sample_weight) as whole_size,
        sum(weight * sample_weight * value) as whole_total
    from outcomes
    group by all
),

memberships as (
    select
        *,
        unnest(candidates) as candidate
    from outcomes
),

parts as (
    select
        series_id,
        vectors_of,
        candidate,
        stratum,
        {{ weight_sums() }},
        sum(weight * sample_weight * value) as total
    from memberships
    group by all
),

-- What each candidate adds up to, beyond what the rest would at its mix of labels.
excesses as (
    select
        series_id,
        parts.vectors_of,
        parts.candidate,
        sum(parts.mass) as compared,
        sum(parts.squares) as squares,
        sum(
            parts.total
            - parts.mass * (wholes.whole_total - parts.total) / (wholes.whole_size - parts.mass)
        ) as excess
    from parts
    inner join wholes using (series_id, stratum)
    where wholes.whole_size - parts.mass > 1e-9 * wholes.whole_size
    group by all
),

spreads as (
    select
        series_id,
        {{ weight_sums() }},
        {{ weighted_variance('value', 'sample_weight') }} as variance
    from outcomes
    group by all
),

tried as (
    select
        metrics.*,
        candidates.*,
        count(*) over (partition by metrics.series_id) as tests,
        round(coalesce(-metrics.sign * excesses.excess / nullif(sqrt(spreads.variance * (
            excesses.squares + abs(spreads.squares - excesses.squares)
            * pow(excesses.compared / (spreads.mass - excesses.compared), 2)
        )), 0), 0), 9) as z
    from excesses
    inner join candidates using (vectors_of, candidate)
    inner join spreads using (series_id)
    inner join {{ ref('searched_metrics') }} as metrics using (series_id)
)

-- An interval costs a pass over all images, so only those that look worse get one. All that were
-- tried share the 5%.
select
    *,
    cast(row_number() over (order by series_id, candidate) as integer) as test_id,
    test_id as pool_id,
    0.025 / tests as tail
from tried
qualify z > 1 or row_number() over (partition by series_id order by z desc, candidate asc) = 1
