{% macro anscombe(rate, trials) -%}
    asin(sqrt(({{ rate }} * {{ trials }} + 3 / 8) / ({{ trials }} + 3 / 4)))
{%- endmacro %}

{% macro rate_of(angle) -%}
    pow(sin(least(pi() / 2, greatest(0, {{ angle }}))), 2)
{%- endmacro %}

{# `differences` is from `with_difference`, with is_rate, one_trials and other_trials. #}
{% macro with_arcsine_interval(differences) -%}
    with angles as (
        select
            *,
            case when is_rate then {{ anscombe('one_estimate', 'one_trials') }} end as one_angle,
            case when is_rate then {{ anscombe('other_estimate', 'other_trials') }} end
                as other_angle,
            1 / (4 * one_trials + 2) as one_variance,
            1 / (4 * other_trials + 2) as other_variance,
            t * sqrt(
                one_variance + other_variance - 2 * correlation * sqrt(one_variance * other_variance)
            ) as margin,
            -- Each side moves by its share of the variance.
            margin * one_variance / (one_variance + other_variance) as one_move,
            margin - one_move as other_move
        from {{ differences }}
    )

    select * replace (
        if(is_rate and t is not null, least(difference, {{ rate_of('one_angle - one_move') }}
            - {{ rate_of('other_angle + other_move') }}), ci_low) as ci_low,
        if(is_rate and t is not null, greatest(difference, {{ rate_of('one_angle + one_move') }}
            - {{ rate_of('other_angle - other_move') }}), ci_high) as ci_high
    )
    from angles
{%- endmacro %}

{% macro arcsine_z(share, trials, other_share, other_trials) -%}
    2 * (asin(sqrt({{ share }})) - asin(sqrt({{ other_share }})))
    / sqrt(1 / {{ trials }} + 1 / {{ other_trials }})
{%- endmacro %}

{# `angles` is from `with_arcsine_interval`, with `sign`, which is 1 where higher is better. #}
{% macro with_error_ratio_interval(angles) -%}
    with errors as (
        select
            *,
            if(sign = 1, pi() / 2 - one_angle, one_angle) as a,
            if(sign = 1, pi() / 2 - other_angle, other_angle) as b,
            correlation * sqrt(one_variance * other_variance) as ab,
            -- Fieller's bounds on a / b are the roots of square r² - 2 middle r + constant.
            b * b - t * t * other_variance as square,
            a * b - t * t * ab as middle,
            a * a - t * t * one_variance as constant,
            middle + sqrt(greatest(0, middle * middle - square * constant)) as root,
            case when constant > 0 then constant / root end as least_r,
            case when square > 0 then root / square end as most_r
        from {{ angles }}
    )

    select
        *,
        {% for name, r in {'least': 'least_r', 'most': 'most_r'}.items() %}
            -- The likeliest b on the line a = r b.
            b + (a - {{ r }} * b) * ({{ r }} * other_variance - ab)
            / (one_variance + {{ r }} * ({{ r }} * other_variance - 2 * ab)) as {{ name }}_b,
            case when {{ r }} is not null then
                {{ rate_of(r ~ ' * ' ~ name ~ '_b') }} / nullif({{ rate_of(name ~ '_b') }}, 0)
            end as {{ name }}_ratio,
        {% endfor %}
    from errors
{%- endmacro %}
