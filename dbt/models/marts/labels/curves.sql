{% set keys = 'model, prompt, topic, level_id' %}

with counts as (
    select counts.* replace (if(given.is_distance, -1, 1) * counts.threshold as threshold)
    from {{ ref('int_curve_counts') }} as counts
    left join {{ source('parquet', 'given_thresholds') }} as given using (model, topic)
),

-- Ten bins, each between two steps. They are the same for every level.
bins as (
    select
        {{ keys }},
        step,
        threshold,
        images - lag(images, 1, 0) over falling as images,
        positives - lag(positives, 1, 0) over falling as positives,
        negatives - lag(negatives, 1, 0) over falling as negatives,
        expected - coalesce(lag(expected) over falling, 0) as expected
    from counts
    where step > 0 and step % 5 = 0
    window falling as (partition by {{ keys }} order by step)
),

points as (
    select
        {{ keys }},
        step,
        threshold,
        images,
        unnest(['roc', 'precision_recall']) as curve,
        unnest([negatives / nullif(all_negatives, 0), positives / nullif(all_positives, 0)]) as x,
        unnest([positives / nullif(all_positives, 0), positives / nullif(positives + negatives, 0)])
            as y
    from counts
    union all by name
    select
        * exclude (positives, negatives, expected),
        'calibration' as curve,
        expected / (positives + negatives) as x,
        positives / (positives + negatives) as y
    from bins
    where images > 0
),

replicates as (
    select
        *,
        count(*) over (partition by model) as runs
    from {{ ref('replicates') }}
),

-- A recipe's point is the mean of its runs' points at one step, each at its own threshold.
with_recipes as (
    select * from points
    union all by name
    select
        replicates.model,
        points.* exclude (points.model, points.threshold, points.images, points.x, points.y),
        avg(points.threshold) as threshold,
        avg(points.images) as images,
        avg(points.x) as x,
        avg(points.y) as y
    from replicates
    inner join points on replicates.run = points.model
    group by all
    having count(points.x + points.y) = min(replicates.runs)
)

select
    points.model,
    points.prompt,
    points.curve,
    points.topic,
    levels.dimension,
    levels.level,
    points.threshold,
    min(points.x) as x,
    min(points.y) as y,
    bool_or(points.step = 0) as is_chosen,
    cast(min(points.images) as bigint) as images,
    levels.label
from with_recipes as points
inner join {{ ref('int_levels') }} as levels using (level_id)
where points.x + points.y is not null
group by
    points.model, points.prompt, points.curve, points.topic, level_id, levels.dimension,
    levels.level, levels.label, points.threshold
order by
    points.model asc, points.prompt asc, points.curve asc, points.topic asc, level_id asc,
    points.threshold desc
