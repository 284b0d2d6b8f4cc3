with sums as (
    select
        series_id,
        level_id,
        cluster_id,
        count(*) as observations,
        {{ weight_sums() }},
        mass as size,
        sum(weight * sample_weight * value) as total
    from query_table(observed)
    group by all
)

select * from ({{ jackknife('sums', is_weighted=true) }})
