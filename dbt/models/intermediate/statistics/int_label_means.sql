with parts as (
    select * from {{ ref('int_label_parts') }}
),

wholes as (
    select
        series_id,
        level_id,
        bool_and(is_rate) as is_rate,
        avg(estimate) as estimate,
        sum(1 / weight) / sum(1 / mass) as mass_per_trial,
        weighted_avg(efficiency, observations) as efficiency,
        -- The next three are as they would be if the labels were independent.
        pow(count(*), 2) / sum(1 / weight) as weight,
        pow(count(*), 2) / sum(1 / trials) as most_trials,
        sum(jackknife_variance) / pow(count(*), 2) as least_variance
    from parts
    group by series_id, level_id
),

by_cluster as (
    {{ mean_of_parts(ref('int_sampled_aggregates'), 'parts') }}
)

select
    by_cluster.* exclude (by_cluster.share),
    by_cluster.share * wholes.weight as size,
    wholes.mass_per_trial,
    wholes.efficiency,
    wholes.estimate,
    case when wholes.is_rate then wholes.most_trials / greatest(
        1,
        sum({{ times('by_cluster.observations') }} * pow(by_cluster.influence, 2))
            over (partition by series_id, level_id)
        / (wholes.least_variance + 1e-20)
    ) end as trials
from by_cluster
inner join wholes using (series_id, level_id)
