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

detected as (
    select
        *,
        unnest(detections) as detection
    from photos
),

-- One curve for each IoU threshold, which `step` numbers.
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
        pulled.cluster_id,
        sum(pulled.hit * pulled.best_share * (
            {{ recalls_reached('pulled.hits / levels.objects') }}
            - if(pulled.hits > 1, {{ recalls_reached('(pulled.hits - 1) / levels.objects') }}, 0)
        ) / 101 / pulled.steps) as area,
        sum((pulled.hit * pulled.hit_share + pulled.pull) / pulled.steps) as total,
        sum(pulled.hit * pulled.hit_share / pulled.steps) as plain_total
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
