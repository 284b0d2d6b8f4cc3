with shares as (
    select
        series_id,
        level_id,
        cluster_id,
        value,
        weight,
        sample_weight,
        weight * sample_weight
        / sum(weight * sample_weight) over (partition by series_id, level_id, topic) as share
    from query_table(observed)
),

clusters as (
    select
        series_id,
        level_id,
        cluster_id,
        count(*) as observations,
        {{ weight_sums() }},
        sum(share) as shares,
        sum(share * share) as squared_shares,
        sum(share * value) as total
    from shares
    group by all
),

-- The shares are scaled to add up to Kish's effective sample size, as Wilson's interval needs.
levels as (
    select
        series_id,
        level_id,
        {{ weighting() }},
        sum(shares) / sum(squared_shares) as scale
    from clusters
    group by all
),

sums as (
    select
        series_id,
        level_id,
        clusters.cluster_id,
        clusters.observations,
        levels.scale * clusters.shares as size,
        levels.scale * clusters.total as total
    from clusters
    inner join levels using (series_id, level_id)
)

select
    influences.*,
    levels.mass_per_trial,
    levels.efficiency
from ({{ jackknife('sums') }}) as influences
inner join levels using (series_id, level_id)
