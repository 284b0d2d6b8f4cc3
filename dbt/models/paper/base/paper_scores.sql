with scores as (
    select * from {{ ref('image_scores') }}
),

in_ranges as (  -- noqa: ST03
    select
        struct_pack(model, prompt) as series_id,
        cast(range_up_to as varchar) as level_id,
        household as cluster_id,
        score as value,
        cast(1 as double) as weight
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
            score
        from scores
        where {{ dimension }} is not null
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

distributions as (
    select
        model,
        prompt,
        dimension,
        level,
        min(income) as income_min,
        max(income) as income_max,
        stddev_samp(score) as score_stddev,
        avg(cast(score < {{ setting('score_threshold') }} as int)) as share_below_threshold,
        quantile_cont(score, [0.05, 0.25, 0.5, 0.75, 0.95]) as points
    from by_level
    group by all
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
