with scored as (
    select
        model,
        scores.prompt,
        scores.topic,
        bool_and(scores.is_probability) as is_probability
    from {{ ref('int_judged_scores') }} as scores
    -- A generative model's answer is its decision.
    anti join {{ source('parquet', 'answers') }} using (model)
    group by all
),

given as (
    select * from {{ source('parquet', 'given_thresholds') }}
),

-- A target is rounded as the rates that it is compared with are.
targets as (
    select * replace (round(target, 12) as target) from given
    where target is not null
),

-- The threshold that selects the most within a false positive rate, or the fewest for a true one.
reached as (
    select
        model,
        points.prompt,
        topic,
        case min(given.target_metric)
            when 'true_positive_rate'
                then max(points.threshold) filter (where points.true_positive_rate >= given.target)
            when 'false_non_match_rate'
                then max(points.threshold) filter (
                    where round(1 - points.true_positive_rate, 12) <= given.target
                )
            else coalesce(
                -- A matcher is cut at its last false match, so pairs of one person play no part.
                arg_max(points.threshold, (points.false_positive_rate, points.threshold)) filter (
                    where given.target_metric = 'false_match_rate'
                    and points.false_positive_rate > 0
                    and points.false_positive_rate <= given.target
                ),
                min(points.threshold) filter (where points.false_positive_rate <= given.target),
                nextafter(max(points.threshold), cast('inf' as double))
            )
        end as threshold
    from {{ ref('int_operating_points') }} as points
    inner join targets as given using (model, topic)
    group by model, points.prompt, topic
),

chosen as (
    select
        model,
        prompt,
        topic,
        case
            when given.model is not null then coalesce(given.threshold, reached.threshold)
            -- Among three classes or more, a half is no natural place to cut.
            when
                scored.is_probability and (
                    {{ setting('is_multi_label') }}
                    or (select count(*) from {{ ref('int_topics') }}) = 2
                )
                then 0.5
        end as threshold,
        given.target_metric,
        given.target,
        coalesce(given.is_distance, false) as is_distance
    from scored
    left join given using (model, topic)
    left join reached using (model, prompt, topic)
)

select * from chosen
where threshold is not null
