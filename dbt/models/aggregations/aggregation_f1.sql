-- F1 is a ratio of sums: twice the true positives, over the positives plus the selected.
with sums as (
    select
        series_id,
        level_id,
        cluster_id,
        count(*) as observations,
        {{ weight_sums(1) }},
        sum(sample_weight * (truth + score)) as size,
        sum(sample_weight * 2 * truth * score) as total
    from query_table(observed)
    group by all
),

-- A true positive counts twice there, so independent images are worth fewer trials than that sum.
influences as (
    select
        * exclude (trials) replace (size / (2 - estimate) as size),
        sum(size) over (partition by series_id, level_id) / (2 - estimate) as most_trials
    from ({{ jackknife('sums', is_weighted=true) }})
)

select * from ({{ with_trials('influences') }})
