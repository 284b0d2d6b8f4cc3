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
        -- A few crowded photos may hold most of the objects. So widen the interval to Student's t
        -- for Kish's effective number of clusters.
        t_critical(0.025, greatest(1, objects * objects / greatest(1, sum(size * size)) - 1))
        / t_critical(0.025, greatest(1, object_clusters - 1)) as widening
    from clusters
    group by series_id, level_id
    having objects > 0
),

detected as (
    select
        *,
        unnest(detections) as detection
    from photos
),

-- Each IoU threshold has its own precision-recall curve. `step` is the threshold's index.
judged as (
    select
        series_id,
        level_id,
        cluster_id,
        detection['place'] as place,
        len(detection['is_hit']) as steps,
        generate_subscripts(detection['is_hit'], 1) as step,
        cast(unnest(detection['is_hit']) as integer) as hit
    from detected
),

ranked as (
    select
        *,
        sum(hit) over falling as hits,
        count(*) over falling as selected,
        hits / selected as hit_share
    from judged
    where hit is not null
    window falling as (
        partition by series_id, level_id, step order by place rows unbounded preceding
    )
),

-- `best_share` is the interpolated precision. `pull` is a detection's effect on the precision at
-- all the hits that rank below it, as in `aggregation_average_precision`.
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

-- COCO reads the precision at 101 recall thresholds. Count those reached with this detection, and
-- before it. COCO's thresholds are multiples of the double 0.01, so its 0.35 is just over 7 / 20.
recalled as (
    select
        pulled.*,
        pulled.hits / levels.objects as recall,
        (pulled.hits - 1) / levels.objects as previous,
        round(recall * 100) + cast(round(recall * 100) * 1e-2 <= recall as integer) as reached,
        round(previous * 100) + cast(round(previous * 100) * 1e-2 <= previous as integer)
            as reached_before
    from pulled
    inner join levels using (series_id, level_id)
),

-- A hit's precision counts once for each recall threshold that it is the first to reach.
sums as (
    select
        series_id,
        level_id,
        cluster_id,
        sum(hit * best_share * (reached - if(hits > 1, reached_before, 0)) / 101 / steps) as area,
        sum((hit * hit_share + pull) / steps) as total,
        sum(hit * hit_share / steps) as plain_total
    from recalled
    group by all
),

-- The interpolated curve is a step function, so the influences come from the uninterpolated AP.
influences as (
    select
        series_id,
        level_id,
        cluster_id,
        clusters.observations,
        clusters.size,
        least(1, round(sum(coalesce(sums.area, 0)) over of_level, 12)) as estimate,
        {{ left_out(
            'coalesce(sums.total, 0) - clusters.size'
            ~ ' * sum(coalesce(sums.plain_total, 0)) over of_level / levels.objects',
            'levels.objects - clusters.size', 'levels.object_clusters'
        ) }} * levels.widening as influence,
        clusters.size > 0 as is_counted,
        levels.objects as most_trials
    from clusters
    inner join levels using (series_id, level_id)
    left join sums using (series_id, level_id, cluster_id)
    window of_level as (partition by series_id, level_id)
)

select * from ({{ with_trials('influences') }})
