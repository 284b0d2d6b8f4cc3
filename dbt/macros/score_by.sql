{# How image scores are distributed in each group. #}
{% macro score_by(keys) -%}
    {%- set group_keys = ['model', 'prompt'] + keys -%}
    with means as (
        {{ clustered_mean(ref('image_scores'), group_keys, 'score') }}
    ),

    distributions as (
        select
            {{ group_keys | join(', ') }},
            min(income) as income_min,
            max(income) as income_max,
            median(score) as median_score,
            stddev_samp(score) as score_stddev,
            quantile_cont(score, 0.05) as score_p05,
            quantile_cont(score, 0.25) as score_p25,
            quantile_cont(score, 0.75) as score_p75,
            quantile_cont(score, 0.95) as score_p95,
            avg(cast(score < {{ setting('score_threshold') }} as int)) as share_below_threshold
        from {{ ref('image_scores') }}
        group by all
    )

    select
        {{ group_keys | join(', ') }},
        income_min,
        income_max,
        observations as images,
        households,
        estimate as mean_score,
        ci_low,
        ci_high,
        is_thin_evidence,
        distributions.* exclude ({{ group_keys | join(', ') }}, income_min, income_max)
    from means
    inner join distributions using ({{ group_keys | join(', ') }})
    order by all
{%- endmacro %}
