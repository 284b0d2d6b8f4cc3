{% set shares = [0.05, 0.25, 0.5, 0.75, 0.95] %}

with scores as (
    select * from {{ ref('image_scores') }}
),

in_ranges as (  -- noqa: ST03
    select
        struct_pack(model, prompt) as series_id,
        cast(range_up_to as varchar) as level_id,
        household as cluster_id,
        score as value,
        cast(1 as double) as weight,
        sample_weight
    from scores
    where range_up_to is not null
),

means as (
    select * from {{ ref('paper_estimates') }}
    where metric = 'score'
    union all by name
    select
        *,
        series_id.*,
        'range_up_to' as dimension,
        level_id as level,
        clusters as households
    from ({{ means('in_ranges', is_rate=false) }})
),

by_level as (
    {% for dimension in ['quartile', 'country', 'region', 'range_up_to'] %}
        select
            model,
            prompt,
            '{{ dimension }}' as dimension,
            cast({{ dimension }} as varchar) as level,
            income,
            score,
            sample_weight
        from scores
        where {{ dimension }} is not null
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

-- Each score lies at the middle of its weight, on a scale from 0 for the lowest to 1 for the
-- highest. With equal weights, the quantiles between those places are those of `quantile_cont`.
placed as (
    select
        *,
        (first(sample_weight) over whole + last(sample_weight) over whole) / 2 as ends,
        sum(sample_weight) over whole - ends as span,
        (sum(sample_weight) over rising - (sample_weight + first(sample_weight) over whole) / 2)
        / nullif(span, 0) as place,
        (sample_weight + lead(sample_weight) over whole) / 2 / nullif(span, 0) as step,
        lead(score) over whole - score as rise
    from by_level
    window
        in_order as (partition by model, prompt, dimension, level order by score, sample_weight),
        rising as (in_order rows unbounded preceding),
        whole as (in_order rows between unbounded preceding and unbounded following)
),

distributions as (
    select
        model,
        prompt,
        dimension,
        level,
        min(income) as income_min,
        max(income) as income_max,
        {{ weighted_deviation('score', 'sample_weight') }} as score_stddev,
        weighted_avg(cast(score < {{ setting('score_threshold') }} as int), sample_weight)
            as share_below_threshold,
        [
            {% for share in shares %}
                greatest(
                    min(score),
                    max(score + rise * least(1, ({{ share }} - place) / step))
                    filter (where place <= {{ share }})
                ),
            {% endfor %}
        ] as points
    from placed
    group by model, prompt, dimension, level
)

select
    distributions.* exclude (distributions.points),
    means.quartile,
    means.observations as images,
    means.households,
    means.estimate as mean_score,
    means.ci_low,
    means.ci_high,
    means.is_thin_evidence,
    distributions.points[1] as score_p05,
    distributions.points[2] as score_p25,
    distributions.points[3] as median_score,
    distributions.points[4] as score_p75,
    distributions.points[5] as score_p95
from means
inner join distributions using (model, prompt, dimension, level)
