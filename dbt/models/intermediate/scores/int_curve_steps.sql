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
select
    model,
    prompt,
    topic,
    0 as step,
    thresholds.threshold
from {{ ref('int_thresholds') }} as thresholds
semi join curves using (model, prompt, topic)
