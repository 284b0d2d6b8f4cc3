with ranked as (
    select
        series_id,
        level_id,
        cluster_id,
        truth,
        score,
        count(*) over falling as selected,
        sum(truth) over falling / selected as hit_share
    from query_table(observed)
    window falling as (partition by series_id, level_id order by score desc)
),

-- An observation also moves the precision at each positive that it ranks above or ties with.
pulled as (
    select
        *,
        truth * sum(truth / selected) over rising - sum(truth * hit_share / selected) over rising
            as pull
    from ranked
    window rising as (partition by series_id, level_id order by score)
),

sums as (
    select
        series_id,
        level_id,
        cluster_id,
        count(*) as observations,
        sum(truth) as size,
        sum(truth * hit_share) as total,
        sum(pull) as pull
    from pulled
    group by all
),

levels as (
    select
        series_id,
        level_id,
        sum(size) as positives,
        count(*) filter (where size > 0) as positive_clusters,
        sum(total) / positives as estimate
    from sums
    group by series_id, level_id
    having positives > 0 and positives < sum(observations)
),

influences as (
    select
        series_id,
        level_id,
        sums.cluster_id,
        sums.observations,
        sums.size,
        levels.estimate,
        {{ left_out(
            'sums.total - sums.size * levels.estimate + sums.pull',
            'levels.positives - sums.size', 'levels.positive_clusters'
        ) }} as influence,
        sums.size > 0 as is_counted,
        levels.positives as most_trials
    from sums
    inner join levels using (series_id, level_id)
)

select * from ({{ with_trials('influences') }})
