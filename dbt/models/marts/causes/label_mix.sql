with gaps as (
    select * from {{ ref('examined_gaps') }}
    where is_worse
),

outcomes as (
    select
        *,
        copies * weight * sample_weight as mass
    from {{ ref('examined_outcomes') }}
),

labels as (
    select
        gap_id,
        outcomes.topic,
        sum(if(outcomes.is_one != gaps.is_best_higher, outcomes.mass, 0)) as own_weight,
        sum(outcomes.mass) as weight,
        weighted_avg(outcomes.value, outcomes.mass) as estimate
    from outcomes
    inner join gaps using (gap_id)
    where outcomes.topic is not null
    group by all
),

shares as (
    select
        *,
        own_weight / nullif(sum(own_weight) over of_gap, 0) as share,
        (weight - own_weight) / nullif(sum(weight - own_weight) over of_gap, 0) as other_share,
        estimate - sum(estimate * weight) over of_gap / sum(weight) over of_gap as deviation
    from labels
    window of_gap as (partition by gap_id)
),

contributions as (
    select
        gaps.*,
        shares.* exclude (gap_id),
        (shares.share - shares.other_share) * shares.deviation * if(gaps.is_best_higher, -1, 1)
            as contribution
    from shares
    inner join gaps using (gap_id)
)

select
    model,
    prompt,
    metric,
    dimension,
    worst_level,
    best_level,
    topic,
    share,
    other_share,
    estimate,
    contribution
from contributions
where share > other_share and contribution > 1e-12
order by gap_id asc, round(contribution, 9) desc, topic asc
