with ranked as (
    select
        series_id,
        level_id,
        cluster_id,
        truth,
        score,
        sample_weight,
        sample_weight * truth as positive,
        sum(sample_weight) over falling as selected,
        sum(positive) over falling / selected as hit_share
    from query_table(observed)
    window falling as (partition by series_id, level_id order by score desc)
),

-- An observation also moves the precision at each positive that it ranks above or ties with.
pulled as (
    select
        *,
        positive * sum(positive / selected) over rising
        - sample_weight * sum(positive * hit_share / selected) over rising as pull
    from ranked
    window rising as (partition by series_id, level_id order by score)
),

sums as (
    select
        series_id,
        level_id,
        cluster_id,
        count(*) as observations,
        {{ weight_sums(1) }},
        sum(1 - truth) as negatives,
        sum(positive) as size,
        sum(positive * sample_weight) as positive_squares,
        sum(positive * hit_share) as total,
        sum(pull) as pull
    from pulled
    group by all
),

levels as (
    select
        series_id,
        level_id,
        {{ weighting() }},
        sum(size) as positives,
        {{ kish('positives', 'sum(positive_squares)') }} as most_trials,
        count(*) filter (where size > 0) as positive_clusters,
        least(1, sum(total) / positives) as estimate
    from sums
    group by series_id, level_id
    having positives > 0 and sum(negatives) > 0
),

influences as (
    select
        series_id,
        level_id,
        sums.cluster_id,
        sums.observations,
        sums.size * (levels.most_trials / levels.positives) as size,
        levels.mass_per_trial,
        levels.efficiency,
        levels.estimate,
        {{ left_out(
            'sums.total - sums.size * levels.estimate + sums.pull',
            'levels.positives - sums.size', 'levels.positive_clusters'
        ) }} as influence,
        sums.size > 0 as is_counted,
        levels.most_trials
    from sums
    inner join levels using (series_id, level_id)
)

select * from ({{ with_trials('influences') }})
