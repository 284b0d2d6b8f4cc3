with memberships as (
    select
        row_groups.catalog_row,
        levels.level_id
    from {{ ref('int_row_groups') }} as row_groups
    inner join {{ ref('int_levels') }} as levels using (dimension, level)
),

counts as (
    select
        predictions.model,
        predictions.prompt,
        memberships.level_id,
        predictions.topic,
        predictions.predicted,
        predictions.kind,
        count(*) as images,
        sum(predictions.sample_weight) as mass
    from {{ ref('labelled_predictions') }} as predictions
    inner join memberships using (catalog_row)
    group by all
),

totals as (
    select
        model,
        prompt,
        level_id,
        topic,
        cast(sum(images) as bigint) as topic_images,
        sum(mass) as mass
    from counts
    group by all
)

select
    counts.model,
    counts.prompt,
    levels.dimension,
    levels.level,
    counts.topic,
    counts.predicted,
    counts.images,
    counts.mass / totals.mass as share,
    counts.kind,
    totals.topic_images,
    levels.label
from counts
inner join totals using (model, prompt, level_id, topic)
inner join {{ ref('int_levels') }} as levels using (level_id)
where counts.kind is not null
order by
    counts.model asc, counts.prompt asc, counts.level_id asc, counts.images desc, counts.topic asc,
    counts.predicted asc
