with sums as (
    select
        series_id,
        level_id,
        cluster_id,
        count(*) as observations,
        sum(weight) as size,
        sum(weight * value) as total
    from query_table(observed)
    group by all
)

select * from ({{ jackknife('sums') }})
