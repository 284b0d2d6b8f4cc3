{{ config(materialized='ephemeral') }}

{% set steps = 50 %}

-- Steps that are even along the ROC curve, so that a rare label's positives get half of them.
with points as (
    select
        *,
        round((true_positive_rate + false_positive_rate) * {{ steps }} / 2, 9) as progress
    from {{ ref('int_operating_points') }}
    where progress is not null
),

curves as (
    select distinct
        model,
        prompt,
        topic
    from points
),

wanted as (
    select
        *,
        unnest(range(1, {{ steps }} + 1)) as step
    from curves
),

-- A DET curve has log axes, so it also gets four steps in each decade of either error, to 1e-5.
rare as (
    select
        points.model,
        points.prompt,
        points.topic,
        quarters.number,
        min(points.threshold) filter (
            where points.false_positive_rate <= pow(10, -quarters.number / 4)
        ) as for_false_positives,
        max(points.threshold) filter (
            where 1 - points.true_positive_rate <= pow(10, -quarters.number / 4)
        ) as for_false_negatives
    from points
    cross join range(4, 21) as quarters (number)
    where {{ setting('has_det_curves') }}
    group by all
),

rare_steps as (
    select
        model,
        prompt,
        topic,
        unnest([-number, -100 - number]) as step,
        unnest([for_false_positives, for_false_negatives]) as threshold
    from rare
)

select
    wanted.*,
    points.threshold
from wanted
asof join points
    on
        wanted.model = points.model
        and wanted.prompt = points.prompt
        and wanted.topic = points.topic
        and wanted.step <= points.progress
union all by name
select * from rare_steps
where threshold is not null
union all by name
select
    model,
    prompt,
    topic,
    0 as step,
    thresholds.threshold
from {{ ref('int_thresholds') }} as thresholds
semi join curves using (model, prompt, topic)
