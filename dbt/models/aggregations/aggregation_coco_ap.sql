with photos as (
    select
        series_id,
        level_id,
        cluster_id,
        truth,
        detections
    from query_table(observed)
),

clusters as (
    select
        series_id,
        level_id,
        cluster_id,
        count(*) as observations,
        sum(truth) as size
    from photos
    group by all
),

levels as (
    select
        series_id,
        level_id,
        sum(size) as objects,
        count(*) filter (where size > 0) as object_clusters,
        -- A few crowded photos may hold most objects, so Student's t is for Kish's count of them.
        t_critical(0.025, greatest(1, objects * objects / greatest(1, sum(size * size)) - 1))
        / t_critical(0.025, greatest(1, object_clusters - 1)) as widening
    from clusters
    group by series_id, level_id
    having objects > 0
),

-- One curve for each IoU threshold, which `step` numbers.
judged as (
    select
        series_id,
        level_id,
        cluster_id,
        detection.place,
        len(detection.is_hit) as steps,
        generate_subscripts(detection.is_hit, 1) as step,
        cast(unnest(detection.is_hit) as integer) as hit
    from (select *, unnest(detections) as detection from photos)  -- noqa: LT09
),

ranked as (
    select
        *,
        sum(hit) over falling as hits,
        count(*) over falling as selected,
        hits / selected as hit_share
    from judged
    where hit is not null
    window falling as (partition by series_id, level_id, step order by place rows unbounded preceding)
),

-- As in `aggregation_average_precision`, a detection moves the precision at each hit below it.
pulled as (
    select
        *,
        max(hit_share) over rising as best_share,
        hit * sum(hit / selected) over rising - sum(hit * hit_share / selected) over rising as pull
    from ranked
    window rising as (
        partition by series_id, level_id, step order by place desc rows unbounded preceding
    )
),

-- COCO reads the best precision at 101 recalls. A hit stands for those that it is first to reach.
sums as (
    select
        series_id,
        level_id,
        cluster_id,
        sum(hit * best_share * (
            {{ recalls_reached('hits / objects') }}
            - if(hits > 1, {{ recalls_reached('(hits - 1) / objects') }}, 0)
        ) / 101 / steps) as area,
        sum((hit * hit_share + pull) / steps) as total,
        sum(hit * hit_share / steps) as plain_total
    from pulled
    inner join levels using (series_id, level_id)
    group by all
),

-- Interpolation makes steps of the curve, so the influences are those of the plain one.
influences as (
    select
        series_id,
        level_id,
        cluster_id,
        observations,
        size,
        least(1, round(sum(coalesce(area, 0)) over of_level, 12)) as estimate,
        {{ left_out(
            'coalesce(total, 0) - size * sum(coalesce(plain_total, 0)) over of_level / objects',
            'objects - size', 'object_clusters'
        ) }} * widening as influence,
        size > 0 as is_counted,
        objects as most_trials
    from clusters
    inner join levels using (series_id, level_id)
    left join sums using (series_id, level_id, cluster_id)
    window of_level as (partition by series_id, level_id)
)

select * from ({{ with_trials('influences') }})
