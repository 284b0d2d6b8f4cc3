{#
    A row of `pairs` has the structs `one` and `other`, which are rows of `int_cells`; their
    `covariance`, null where they share no cluster; and `tail`, the chance of missing on each side.
#}
{% macro with_difference(pairs) -%}
    with critical as (
        select
            *,
            one.estimate - other.estimate as difference,
            -- The nudge keeps the noise of a sum from deciding how exactly 5.25 is rounded.
            round(1e-9 + coalesce(
                -- A rate's variance rests on all of its dimension's clusters.
                case when one.is_rate then least(one.pooled_degrees, other.pooled_degrees) end,
                -- Welch's degrees of freedom hold for groups that share no cluster.
                case when covariance is null then pow(one.variance + other.variance, 2) / nullif(
                    pow(one.variance, 2) / one.degrees
                    + pow(other.variance, 2) / other.degrees, 0
                ) end,
                least(one.degrees, other.degrees)
            ), 1) as degrees,
            case
                when not (one.is_thin_evidence or other.is_thin_evidence)
                    then t_critical(tail, degrees)
            end as t,
            greatest(-1, least(
                coalesce(covariance / nullif(sqrt(one.variance * other.variance), 0), 0),
                -- A shared cluster cancels its own effect, but not the luck of each photo.
                case
                    when one.is_rate then sqrt(
                        greatest(0, 1 - one.trials / one.weight)
                        * greatest(0, 1 - other.trials / other.weight)
                    )
                    else 1 - 1e-6
                end
            )) as correlation
        from {{ pairs }}
    ),

    arms as (
        select
            *,
            {{ arm('one', 't', -1) }} as one_down,
            {{ arm('one', 't', 1) }} as one_up,
            {{ arm('other', 't', -1) }} as other_down,
            {{ arm('other', 't', 1) }} as other_up
        from critical
    )

    select
        * exclude (one, other, one_down, one_up, other_down, other_up),
        {% for column in ['level_id', 'estimate', 'merit', 'clusters'] %}
            one.{{ column }} as one_{{ column }},
            other.{{ column }} as other_{{ column }},
        {% endfor %}
        difference - sqrt(
            pow(one_down - other_up, 2) + 2 * (1 - correlation) * one_down * other_up
        ) as ci_low,
        difference + sqrt(
            pow(one_up - other_down, 2) + 2 * (1 - correlation) * one_up * other_down
        ) as ci_high
    from arms
{%- endmacro %}
