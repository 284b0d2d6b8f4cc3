{# `pairs` is as for `with_difference`, and both sides are rates. #}
{% macro with_ratio(pairs) -%}
    with critical as (
        select
            *,
            t_critical(tail, least(one.effective_clusters, other.effective_clusters) - 1) as t,
            -- As in `paired_margin`: two models that agree on every photo seen may yet differ.
            pow(t / (least(one.weight, other.weight) + t * t), 2) as unseen,
            coalesce(covariance, 0) / sqrt(
                (greatest(one.variance, one.jackknife_variance) + unseen)
                * (greatest(other.variance, other.jackknife_variance) + unseen)
            ) as correlation
        from {{ pairs }}
    ),

    -- Materialized, or the planner would copy these long expressions into each of their uses.
    errors as materialized (
        select
            * exclude (one, other),
            if(one.sign = 1, 1 - one.estimate, one.estimate) as one_error,
            if(one.sign = 1, 1 - other.estimate, other.estimate) as other_error,
            if(one.sign = 1, {{ arm('one', 't', -1) }}, {{ arm('one', 't', 1) }}) as one_up,
            if(one.sign = 1, {{ arm('other', 't', 1) }}, {{ arm('other', 't', -1) }}) as other_down
        from critical
    ),

    -- The ratio r at which one_error - r * other_error just reaches zero solves a r² - 2b r + c = 0.
    quadratic as (
        select
            *,
            other_error * other_error - other_down * other_down as a,
            one_error * other_error - correlation * one_up * other_down as b,
            one_error * one_error - one_up * one_up as c
        from errors
    )

    select
        *,
        if(a > 1e-24, (b + sqrt(greatest(0, b * b - a * c))) / a, cast('inf' as double)) as most_ratio
    from quadratic
{%- endmacro %}
