-- A placement is the share of the other class that an observation ranks rightly against, with a
-- tie as a half. Their mean is the AUROC in either class.
with placed as (
    select
        series_id,
        level_id,
        cluster_id,
        sample_weight,
        sample_weight * truth as positive,
        sample_weight * (1 - truth) as negative,
        sum(negative) over up_to - sum(negative) over tied / 2 as negatives_below,
        sum(positive) over up_to - sum(positive) over tied / 2 as positives_below
    from query_table(observed)
    window
        up_to as (partition by series_id, level_id order by score),
        tied as (partition by series_id, level_id order by score range current row)
),

sums as (
    select
        series_id,
        level_id,
        cluster_id,
        count(*) as observations,
        {{ weight_sums(1) }},
        sum(positive) as own_positives,
        sum(negative) as own_negatives,
        sum(positive * sample_weight) as positive_squares,
        sum(negative * sample_weight) as negative_squares,
        sum(positive * negatives_below) as positives_right,
        sum(negative * positives_below) as negatives_wrong
    from placed
    group by all
),

levels as (
    select
        series_id,
        level_id,
        sum(own_positives) as positives,
        sum(own_negatives) as negatives,
        {{ weighting() }},
        {{ kish('positives', 'sum(positive_squares)') }} as positive_trials,
        {{ kish('negatives', 'sum(negative_squares)') }} as negative_trials,
        count(*) filter (where own_positives > 0) as positive_clusters,
        count(*) filter (where own_negatives > 0) as negative_clusters,
        least(1, sum(positives_right) / (positives * negatives)) as estimate,
        greatest(estimate, 1 - estimate) as folded,
        -- A(1 - A) over Hanley and McNeil's variance, with the rarer class as the cases.
        positive_trials * negative_trials / (
            1 + (least(positive_trials, negative_trials) - 1) * (1 - folded) / (2 - folded)
            + (greatest(positive_trials, negative_trials) - 1) * folded / (1 + folded)
        ) as most_trials
    from sums
    group by series_id, level_id
    having positives > 0 and negatives > 0
),

-- Obuchowski's sum of a cluster's positives and negatives. Without clusters it is DeLong's method.
influences as (
    select
        series_id,
        level_id,
        sums.cluster_id,
        sums.observations,
        levels.most_trials * (
            sums.own_positives * levels.negative_trials / levels.positives
            + sums.own_negatives * levels.positive_trials / levels.negatives
        ) / (levels.positive_trials + levels.negative_trials) as size,
        levels.mass_per_trial,
        levels.efficiency,
        levels.estimate,
        {{ left_out(
            'sums.positives_right / levels.negatives - sums.own_positives * levels.estimate',
            'levels.positives - sums.own_positives', 'levels.positive_clusters'
        ) }} + {{ left_out(
            'sums.own_negatives * (1 - levels.estimate) - sums.negatives_wrong / levels.positives',
            'levels.negatives - sums.own_negatives', 'levels.negative_clusters'
        ) }} as influence,
        case
            when levels.positive_clusters <= levels.negative_clusters then sums.own_positives > 0
            else sums.own_negatives > 0
        end as is_counted,
        levels.most_trials
    from sums
    inner join levels using (series_id, level_id)
)

select * from ({{ with_trials('influences') }})
