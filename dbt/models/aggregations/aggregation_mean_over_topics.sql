with shares as (
    select
        series_id,
        level_id,
        cluster_id,
        value,
        weight / sum(weight) over (partition by series_id, level_id, topic) as share
    from query_table(observed)
),

-- The shares are scaled to add up to Kish's effective sample size, as Wilson's interval needs.
scales as (
    select
        series_id,
        level_id,
        sum(share) / sum(share * share) as scale
    from shares
    group by all
),

sums as (
    select
        series_id,
        level_id,
        shares.cluster_id,
        count(*) as observations,
        sum(scales.scale * shares.share) as size,
        sum(scales.scale * shares.share * shares.value) as total
    from shares
    inner join scales using (series_id, level_id)
    group by all
)

select * from ({{ jackknife('sums') }})
