with positive as (
    select positive from {{ ref('stg_settings') }}
    where positive is not null
),

best as (
    select
        best.*,
        positive.positive
    from {{ ref('int_best_topics') }} as best
    cross join positive
),

selections as (
    select
        model,
        prompt,
        image_id,
        cast(predicted = positive as double) as value
    from best
    where predicted is not null
    union all
    -- Topics that tie for the best score share the prediction.
    select
        best.model,
        best.prompt,
        best.image_id,
        avg(cast(scores.topic = best.positive as int)) as value
    from {{ ref('stg_scores') }} as scores
    inner join best using (model, prompt, image_id)
    where
        best.predicted is null
        and scores.score = best.best_score
        and scores.topic in (select topics.topic from {{ ref('int_topics') }} as topics)
    group by all
    union all
    select
        given.model,
        given.prompt,
        given.image_id,
        cast(given.predicted = positive.positive as double) as value
    from {{ ref('int_given_labels') }} as given
    cross join positive
    where given.is_among_all_topics
),

decisions as (
    select
        selections.*,
        own_topics.topic,
        unnest([
            'selection_rate',
            case
                when list_contains(own_topics.labels, positive.positive) then 'true_positive_rate'
                else 'false_positive_rate'
            end
        ]) as metric
    from selections
    inner join {{ ref('int_own_topics') }} as own_topics using (image_id)
    cross join positive
)

-- No answer is an error either way, or a model that refuses a group would look best for it.
select
    * exclude (image_id, value),
    image_id as unit_id,
    coalesce(value, cast(metric = 'false_positive_rate' as double)) as value
from decisions
