with cells as (
    select
        model,
        prompt,
        metric,
        quartile,
        topic,
        sum(weight * sample_weight) as mass,
        sum(weight * sample_weight * outcome) / mass as level,
        mass / sum(mass) over (partition by model, prompt, metric, quartile) as share
    from {{ ref('paper_gap_outcomes') }}
    group by model, prompt, metric, quartile, topic
),

topics as (
    select
        model,
        prompt,
        metric,
        topic,
        coalesce(max(share) filter (where quartile = 'poor'), 0) as poor_share,
        coalesce(max(share) filter (where quartile = 'rich'), 0) as rich_share,
        max(level) filter (where quartile = 'poor') as poor,
        max(level) filter (where quartile = 'rich') as rich,
        avg(level) as level
    from cells
    group by all
),

-- Kitagawa's split. Mix is measured from the midpoint of the two quartiles, so that having more
-- of a topic matters only so far as the topic is easier or harder than the rest.
effects as (
    select
        topics.* exclude (topics.level),
        (topics.rich_share + topics.poor_share) / 2
        * coalesce(topics.rich - topics.poor, 0) as rate_effect,
        (topics.rich_share - topics.poor_share)
        * (topics.level - (gaps.rich + gaps.poor) / 2) as mix_effect
    from topics
    inner join {{ ref('income_gaps') }} as gaps using (model, prompt, metric)
)

select
    *,
    rate_effect + mix_effect as contribution
from effects
order by all
