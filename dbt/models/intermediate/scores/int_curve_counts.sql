{{ config(materialized='ephemeral') }}

with steps as (
    select * from {{ ref('int_curve_steps') }}
),

cuts as (
    select distinct * exclude (step) from steps
),

binned as (
    select
        cuts.*,
        memberships.level_id,
        count(*) as images,
        sum(scores.sample_weight * scores.truth) as positives,
        sum(scores.sample_weight * (1 - scores.truth)) as negatives,
        sum(scores.sample_weight * scores.score) filter (where scores.is_probability) as expected
    from {{ ref('int_judged_scores') }} as scores
    asof join cuts
        on
            scores.model = cuts.model
            and scores.prompt = cuts.prompt
            and scores.topic = cuts.topic
            and scores.score >= cuts.threshold
    inner join {{ ref('int_memberships') }} as memberships on scores.image_id = memberships.unit_id
    group by all
),

totals as (
    select
        model,
        prompt,
        topic,
        level_id,
        sum(positives) as all_positives,
        sum(negatives) as all_negatives
    from binned
    group by all
),

summed as (
    select
        totals.*,
        cuts.threshold,
        coalesce(sum(binned.images) over falling, 0) as images,
        coalesce(sum(binned.positives) over falling, 0) as positives,
        coalesce(sum(binned.negatives) over falling, 0) as negatives,
        sum(binned.expected) over falling as expected
    from totals
    inner join cuts using (model, prompt, topic)
    left join binned using (model, prompt, topic, level_id, threshold)
    window falling as (partition by model, prompt, topic, level_id order by cuts.threshold desc)
)

select
    summed.*,
    steps.step
from summed
inner join steps using (model, prompt, topic, threshold)
