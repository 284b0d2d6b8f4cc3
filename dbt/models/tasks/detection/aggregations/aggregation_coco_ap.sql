with photos as (
    select
        series_id,
        level_id,
        cluster_id,
        truth,
        sample_weight,
        detections
    from query_table(observed)
),

clusters as (
    select
        series_id,
        level_id,
        cluster_id,
        count(*) as observations,
        {{ weight_sums(1) }},
        sum(truth * sample_weight) as size,
        sum(truth * sample_weight * sample_weight) as object_squares
    from photos
    group by all
),

levels as (
    select
        series_id,
        level_id,
        {{ weighting() }},
        sum(size) as objects,
        {{ kish('objects', 'sum(object_squares)') }} as most_trials,
        count(*) filter (where size > 0) as object_clusters,
        -- A few crowded photos may hold most of the objects. So widen the interval to Student's t
        -- for Kish's effective number of clusters.
        t_critical(0.025, greatest(1, {{ kish('objects', 'sum(size * size)') }} - 1))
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

-- Each IoU threshold has its own precision-recall curve. `step` is the threshold's index, and
-- `hit` is the photo's sampling weight for a match, and else 0.
judged as (
    select
        series_id,
        level_id,
        cluster_id,
        sample_weight,
        detection['place'] as place,
        len(detection['is_hit']) as steps,
        generate_subscripts(detection['is_hit'], 1) as step,
        sample_weight * cast(unnest(detection['is_hit']) as integer) as hit
    from detected
),

ranked as (
    select
        *,
        sum(hit) over falling as hits,
        sum(sample_weight) over falling as selected,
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
        hit * sum(hit / selected) over rising
        - sample_weight * sum(hit * hit_share / selected) over rising as pull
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
        -- Rounded, so that the noise in a sum of weights does not miss a threshold.
        round(pulled.hits / levels.objects, 12) as recall,
        round((pulled.hits - pulled.hit) / levels.objects, 12) as previous,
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
        sum(sign(hit) * best_share * (reached - if(hits > hit, reached_before, 0)) / 101 / steps)
            as area,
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
        clusters.size * (levels.most_trials / levels.objects) as size,
        levels.mass_per_trial,
        levels.efficiency,
        least(1, round(sum(coalesce(sums.area, 0)) over of_level, 12)) as estimate,
        {{ left_out(
            'coalesce(sums.total, 0) - clusters.size'
            ~ ' * sum(coalesce(sums.plain_total, 0)) over of_level / levels.objects',
            'levels.objects - clusters.size', 'levels.object_clusters'
        ) }} * levels.widening as influence,
        clusters.size > 0 as is_counted,
        levels.most_trials
    from clusters
    inner join levels using (series_id, level_id)
    left join sums using (series_id, level_id, cluster_id)
    window of_level as (partition by series_id, level_id)
)

select * from ({{ with_trials('influences') }})
